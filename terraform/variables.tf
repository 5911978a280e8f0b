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
  description = "The memory of each process. Clones live in it, so raise it for large repositories. Above 4Gi it brings more CPUs."
  type        = string
  default     = "2Gi"

  validation {
    condition = anytrue([
      for unit, bounds in { Mi = [512, 32768], Gi = [0.5, 32], M = [537, 34359], G = [0.537, 34.359] } :
      try(trimsuffix(var.memory, unit) >= bounds[0] && trimsuffix(var.memory, unit) <= bounds[1], false) if endswith(var.memory, unit)
    ])
    error_message = "memory must be from 512Mi to 32Gi, with its unit, such as \"8Gi\"."
  }
}

variable "resolve_image" {
  description = "Pins the resolver and the worker to this image."
  type        = string
  default     = null
}

variable "scheduler_region" {
  description = "Where the Cloud Scheduler jobs are. Default: the region in logmend.yaml, or a neighbour if that is known to have no Scheduler."
  type        = string
  default     = null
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
