locals {
  email_channels = [for channel in google_monitoring_notification_channel.email : channel.name]

  executions = {
    for half, job in google_cloud_run_v2_job.this : half => {
      for result in ["succeeded", "failed"] :
      result => "run_googleapis_com:job_completed_execution_count{monitored_resource=\"cloud_run_job\",job_name=\"${job.name}\",result=\"${result}\"}"
    }
  }

  # The longest wait between two runs. Where it is not given, one that the schedule cannot exceed: N minutes for
  # "*/N * * * *", an hour for "10,20 * * * *", a day for "0 6 * * *", and otherwise a week.
  gap_minutes = {
    for half, settings in local.halves : half => try(
      var.schedule_gap_minutes[half],
      min(60, regex("^\\*/(\\d+) \\* \\* \\* \\*$", settings.schedule)[0]),
      endswith(settings.schedule, " * * * *") ? 60 : endswith(settings.schedule, " *") ? 24 * 60 : 7 * 24 * 60,
    )
  }

  # A window that spans two runs keeps a job that fails every time to one incident.
  windows = { for half, gap in local.gap_minutes : half => "${gap + local.job_minutes}m" }

  failed_run_alarms = {
    for half, runs in local.executions : "${half}-failed" => {
      title  = "a ${half} run failed"
      query  = "sum(increase(${runs.failed}[${local.windows[half]}])) > 0"
      advice = "Read the errors of the Cloud Run job logmend-${half}, then run `logmend doctor`. The next run catches up."
    }
  }

  # Unlike a metric-absence condition, this spans more than a day and also fires for a job that never succeeded.
  # The wait forgives one missed run of a frequent schedule, and gives a new deployment time for its first.
  silence_alarms = {
    for half in local.running : "${half}-silent" => {
      title        = "no successful ${half} run"
      query        = "(sum(increase(${local.executions[half].succeeded}[${local.windows[half]}])) or vector(0)) == 0"
      wait_minutes = min(local.gap_minutes[half], 60) + local.job_minutes
      advice       = "Check that the Cloud Scheduler job logmend-${half} is not paused, and read its last attempt."
    }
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

      # The shortest that is allowed for a query over more than 25 hours.
      evaluation_interval = "300s"

      # A new log-based metric is unknown to Monitoring for up to ten minutes.
      disable_metric_validation = true
    }
  }

  documentation {
    content = each.value.advice
  }
}
