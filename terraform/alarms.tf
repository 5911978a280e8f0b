locals {
  email_channels = [for channel in google_monitoring_notification_channel.email : channel.name]

  executions = {
    for half, job in google_cloud_run_v2_job.this : half => {
      for result in ["succeeded", "failed"] :
      result => "run_googleapis_com:job_completed_execution_count{monitored_resource=\"cloud_run_job\",job_name=\"${job.name}\",result=\"${result}\"}"
    }
  }

  # The longest wait between two runs of a job that runs in every hour: N minutes for "*/N * * * *", else an hour.
  gap_minutes = {
    for half, fields in local.schedule_fields : half => min(60, try(regex("^\\*/(\\d+)$", fields[0])[0], 60))
    if join(" ", slice(fields, 1, length(fields))) == "* * * *"
  }

  # The other jobs. Monitoring looks back only 25 hours, outside a preview, so it cannot wait out their gaps.
  infrequent = setsubtract(local.running, keys(local.gap_minutes))

  window_minutes = { for half in keys(local.halves) : half => lookup(local.gap_minutes, half, 60) + local.job_minutes }

  # A window that spans two runs keeps a frequent job that fails every time to one incident.
  failed_run_alarms = {
    for half, runs in local.executions : "${half}-failed" => {
      title  = "a ${half} run failed"
      query  = "sum(increase(${runs.failed}[${local.window_minutes[half]}m])) > 0"
      advice = "Read the errors of the Cloud Run job logmend-${half}, then run `logmend doctor`. The next run catches up."
    }
  }

  # Unlike a metric-absence condition, these also fire for a job that never succeeded.
  silences = merge(
    # The wait forgives one missed run, and gives a new deployment time for its first.
    {
      for half, gap in local.gap_minutes : half => {
        query        = "(sum(increase(${local.executions[half].succeeded}[${local.window_minutes[half]}m])) or vector(0)) == 0"
        wait_minutes = local.window_minutes[half]
      }
    },
    # A run was due 75 to 140 minutes ago, and none has succeeded since, or in the 10 minutes by which metrics may differ.
    {
      for half, topic in google_pubsub_topic.due : half => {
        query = join(" unless ", [
          "sum(increase(pubsub_googleapis_com:topic_send_request_count{monitored_resource=\"pubsub_topic\",topic_id=\"${topic.name}\"}[65m] offset 75m)) > 0",
          "sum(increase(${local.executions[half].succeeded}[150m])) > 0",
        ])
        wait_minutes = 0
      }
    },
  )

  silence_alarms = {
    for half in local.running : "${half}-silent" => merge(local.silences[half], {
      title  = "no successful ${half} run"
      advice = "Check that the Cloud Scheduler job logmend-${half} is not paused, and read its last attempt."
    })
  }

  day_of_spend = [
    for type in ["cloud_run_job", "cloud_run_revision"] :
    "(sum(increase(logging_googleapis_com:user_${google_logging_metric.model_usd.name}_sum{monitored_resource=\"${type}\"}[24h])) or vector(0))"
  ]

  alarms = merge(local.failed_run_alarms, local.silence_alarms, {
    worker-errors = {
      title  = "worker errors"
      query  = "sum(increase(logging_googleapis_com:user_${google_logging_metric.worker_errors.name}{monitored_resource=\"cloud_run_revision\"}[2h])) > 0"
      advice = "Read the errors of the Cloud Run service logmend-worker. Its issues stay queued."
    }
    dead-letters = {
      title  = "dead letters"
      query  = "sum(increase(pubsub_googleapis_com:subscription_dead_letter_message_count{monitored_resource=\"pubsub_subscription\",subscription_id=\"${google_pubsub_subscription.push.name}\"}[2h])) > 0"
      advice = "The worker kept refusing a message. Read its request log. The resolver queues the issue again."
    }
    model-spend = {
      title  = "model spend near the daily cap"
      query  = "${join(" + ", local.day_of_spend)} > ${local.config.dailyUsd * 0.8}"
      advice = "Models cost over 80% of dailyUsd in 24 hours. `logmend report` shows on what. At the cap, work waits."
    }
  })
}

# Scheduler itself tells the alarm when an infrequent job was due: a twin of its schedule publishes here. Only the
# topic's metric is read, so it has no subscription.
resource "google_pubsub_topic" "due" {
  for_each = local.infrequent

  project = local.project
  name    = "logmend-${each.key}-due"

  depends_on = [terraform_data.apis_ready]
}

resource "google_cloud_scheduler_job" "due" {
  for_each = google_pubsub_topic.due

  project     = local.project
  region      = local.scheduler_region
  name        = each.value.name
  description = "Tells the alarm when logmend-${each.key} is due. Pausing this silences that alarm."
  schedule    = google_cloud_scheduler_job.this[each.key].schedule
  time_zone   = google_cloud_scheduler_job.this[each.key].time_zone

  pubsub_target {
    topic_name = "projects/${local.project}/topics/${each.value.name}"
    data       = base64encode("due")
  }
}

resource "google_monitoring_notification_channel" "email" {
  for_each = var.alarm_emails

  project      = local.project
  display_name = "logmend: ${each.key}"
  type         = "email"
  labels       = { email_address = each.key }

  # Terraform deletes a removed address before it updates the policies that name it.
  force_delete = true

  depends_on = [terraform_data.apis_ready]
}

resource "google_monitoring_alert_policy" "this" {
  for_each = local.alarms

  project               = local.project
  display_name          = "logmend: ${each.value.title}"
  combiner              = "OR"
  notification_channels = concat(local.email_channels, var.alarm_channels)

  conditions {
    display_name = each.value.title

    condition_prometheus_query_language {
      query    = each.value.query
      duration = "${try(each.value.wait_minutes, 0) * 60}s"

      evaluation_interval = "300s"

      # A new log-based metric is unknown to Monitoring for up to ten minutes.
      disable_metric_validation = true
    }
  }

  documentation {
    content = each.value.advice
  }
}
