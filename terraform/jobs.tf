locals {
  job_minutes = 15

  # The fewest CPUs that Cloud Run allows with this much memory: 1 up to 4 GiB, 2 up to 8, then 2 more for each 8.
  memory_parts = regex("^([0-9.]+)(.+)$", var.memory)
  memory_gib   = local.memory_parts[0] * { M = 1e6, G = 1e9, Mi = pow(2, 20), Gi = pow(2, 30) }[local.memory_parts[1]] / pow(2, 30)
  limits       = { memory = var.memory, cpu = tostring(local.memory_gib <= 4 ? 1 : 2 * ceil(local.memory_gib / 8)) }

  # Cloud Run regions that are known to have no Cloud Scheduler, each with one that has. It can start a job anywhere.
  scheduler_neighbours = {
    europe-north1       = "europe-west1"
    europe-north2       = "europe-west1"
    northamerica-south1 = "us-central1"
    southamerica-west1  = "southamerica-east1"
  }
  scheduler_region = coalesce(var.scheduler_region, lookup(local.scheduler_neighbours, local.region, local.region))
}

resource "google_cloud_run_v2_job" "this" {
  for_each = local.halves

  project             = local.project
  location            = local.region
  name                = "logmend-${each.key}"
  deletion_protection = false

  template {
    template {
      service_account = google_service_account.this[each.key].email
      timeout         = "${local.job_minutes * 60}s"

      # The next scheduled run is the retry.
      max_retries = 0

      containers {
        image = local.images[each.key]
        args  = [each.key]

        resources {
          limits = local.limits
        }

        env {
          name  = local.config_variable.name
          value = local.config_variable.value
        }

        dynamic "env" {
          for_each = local.secret_variables[each.key]
          content {
            name = env.key
            value_source {
              secret_key_ref {
                secret  = env.value
                version = "latest"
              }
            }
          }
        }
      }
    }
  }

  depends_on = [terraform_data.build, terraform_data.grants_ready, terraform_data.placeholder]
}

resource "google_cloud_run_v2_job_iam_member" "scheduler" {
  for_each = google_cloud_run_v2_job.this

  project  = each.value.project
  location = each.value.location
  name     = each.value.name
  role     = "roles/run.invoker"
  member   = local.members.scheduler
}

resource "google_cloud_scheduler_job" "this" {
  for_each = google_cloud_run_v2_job.this

  project   = local.project
  region    = local.scheduler_region
  name      = each.value.name
  schedule  = local.halves[each.key].schedule
  time_zone = "Etc/UTC"
  paused    = !contains(local.running, each.key)

  http_target {
    http_method = "POST"
    uri         = "https://run.googleapis.com/v2/projects/${local.project}/locations/${local.region}/jobs/${each.value.name}:run"

    # This is a Google API, which takes an access token and refuses an OIDC one.
    oauth_token {
      service_account_email = google_service_account.this["scheduler"].email
    }
  }

  depends_on = [google_cloud_run_v2_job_iam_member.scheduler]
}
