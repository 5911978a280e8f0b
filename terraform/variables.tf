variable "alarm_channels" {
  description = "Existing notification channels that get the alarms, as projects/PROJECT/notificationChannels/ID."
  type        = list(string)
  default     = []
}

variable "alarm_emails" {
  description = "Addresses that get the alarms and the budget's notices."
  type        = set(string)
  default     = []
}

variable "budget" {
  description = "A monthly Cloud Billing budget for the whole project, in the account's currency. Its channels must be e-mail ones."
  type = object({
    billing_account = string
    amount          = number
    channels        = optional(list(string), [])
  })
  default = null
}

variable "config_file" {
  description = "The path of logmend.yaml. Default: the one beside this folder."
  type        = string
  default     = null
}

variable "existing_datasets" {
  description = "Linked datasets that exist already, as PROJECT.DATASET. A log bucket can have only one."
  type        = set(string)
  default     = []
}

variable "image" {
  description = "The image to run. Default: one built from this source."
  type        = string
  default     = null
}

variable "memory" {
  description = "The memory of each process. Clones live in it, so raise it for large repositories."
  type        = string
  default     = "2Gi"
}

variable "resolve_image" {
  description = "Pins the resolver and the worker to this image."
  type        = string
  default     = null
}

variable "schedule_gap_minutes" {
  description = "The longest time between two runs of each job, which its alarms wait out. Default: one that its schedule cannot exceed."
  type        = map(number)
  default     = {}

  validation {
    condition = alltrue([
      for half, gap in var.schedule_gap_minutes : contains(["triage", "resolve"], half) && gap == floor(gap) && gap >= 1 && gap <= 7 * 24 * 60
    ])
    error_message = "schedule_gap_minutes takes triage and resolve, each in whole minutes from 1 to 10080, such as { triage = 5 }."
  }
}

variable "test_before_build" {
  description = "Run the test suite in Cloud Build before the image is built."
  type        = bool
  default     = false
}

variable "triage_image" {
  description = "Pins the triage job to this image."
  type        = string
  default     = null
}

variable "upgrade_log_buckets" {
  description = "Accept that the buckets of log-analytics sources are upgraded to Log Analytics, which cannot be undone."
  type        = bool
  default     = false
}
