mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  config_file         = "tests/fixtures/full.yaml"
  upgrade_log_buckets = true
  existing_datasets   = ["acme-data.all_logs"]
  alarm_emails        = ["on-call@example.com"]
  alarm_channels      = ["projects/acme-ops/notificationChannels/2"]
  budget              = { billing_account = "000000-000000-000000", amount = 400 }
}

run "a_half_that_is_off_is_paused_and_not_missed" {
  command = plan

  assert {
    condition     = google_cloud_scheduler_job.this["resolve"].paused && !google_cloud_scheduler_job.this["triage"].paused
    error_message = "Only the half that is off must be paused."
  }

  assert {
    condition     = !can(google_monitoring_alert_policy.this["resolve-silent"])
    error_message = "A paused half must not raise an alarm for its silence."
  }

  assert {
    condition     = keys(google_cloud_scheduler_job.due) == ["triage"] && google_cloud_scheduler_job.due["triage"].schedule == "*/30 9-17 * * MON-FRI"
    error_message = "The alarm must hear when a weekday job is due, so that it is quiet at night and at the weekend."
  }
}

run "settings_come_from_the_file" {
  command = plan

  assert {
    condition     = google_cloud_run_v2_service.worker.location == "europe-west1" && google_cloud_run_v2_service.worker.scaling[0].max_instance_count == 2 && google_pubsub_topic.work.name == "fixes"
    error_message = "The region, the cap on workers and the topic must follow logmend.yaml."
  }

  assert {
    condition     = endswith(google_monitoring_alert_policy.this["model-spend"].conditions[0].condition_prometheus_query_language[0].query, " > 20")
    error_message = "The spend alarm must follow dailyUsd."
  }

  assert {
    condition = google_storage_bucket.store.name == "acme-state" && alltrue(flatten([
      for rule in google_storage_bucket.store.lifecycle_rule : [for prefix in one(rule.condition).matches_prefix : can(regex("^logmend/[a-z]", prefix))]
    ]))
    error_message = "Expiry must apply below the store's prefix."
  }

  assert {
    condition     = keys(output.secret_commands) == ["logmend-chat-on-call", "logmend-github-key", "logmend-mcp-wiki"]
    error_message = "There must be a secret for the App, each space and each server that takes a token."
  }
}

run "alarms_and_the_budget_reach_people" {
  command = plan

  assert {
    condition     = alltrue([for policy in google_monitoring_alert_policy.this : length(policy.notification_channels) == 2])
    error_message = "Each alarm must go to the address and to the existing channel."
  }

  assert {
    condition     = google_billing_budget.this[0].all_updates_rule[0].monitoring_notification_channels == tolist(["projects/acme-ops/notificationChannels/1"])
    error_message = "A budget takes only e-mail channels."
  }

  assert {
    condition     = google_billing_budget.this[0].budget_filter[0].projects == toset(["projects/123456789012"])
    error_message = "The budget must name the project by its number."
  }
}

run "only_a_missing_dataset_is_linked" {
  command = plan

  assert {
    condition     = keys(google_logging_linked_dataset.this) == ["acme-prod.logmend_logs"] && length(google_bigquery_dataset_access.triage) == 2
    error_message = "An existing dataset must be read, and not linked again."
  }
}

run "log_analytics_is_not_enabled_without_consent" {
  command = plan

  variables {
    upgrade_log_buckets = false
  }

  expect_failures = [terraform_data.log_analytics]
}

run "one_half_can_be_pinned" {
  command = plan

  variables {
    resolve_image = "pinned"
  }

  assert {
    condition     = google_cloud_run_v2_service.worker.template[0].containers[0].image == "pinned" && google_cloud_run_v2_job.this["resolve"].template[0].template[0].containers[0].image == "pinned"
    error_message = "The pin must hold for the resolver and the worker."
  }

  assert {
    condition     = length(terraform_data.build) == 1 && output.images.triage != "pinned"
    error_message = "The other half must still be built."
  }
}

run "a_given_image_is_not_built" {
  command = plan

  variables {
    image        = "given"
    triage_image = "pinned"
  }

  assert {
    condition     = length(terraform_data.build) == 0 && output.images == { triage = "pinned", resolve = "given" }
    error_message = "Nothing must be built when both halves have an image."
  }
}
