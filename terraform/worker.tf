locals {
  # One for each message of a run: a push that finds no worker free counts as a failed delivery.
  max_workers = local.halves.resolve.maxPerRun
}

resource "google_cloud_run_v2_service" "worker" {
  project             = local.project
  location            = local.region
  name                = "logmend-worker"
  ingress             = "INGRESS_TRAFFIC_INTERNAL_ONLY"
  deletion_protection = false

  # This caps the service. The template's caps each revision, and two run side by side during a deployment.
  scaling {
    max_instance_count = local.max_workers
  }

  template {
    service_account                  = google_service_account.this["worker"].email
    timeout                          = "${local.push_seconds}s"
    max_instance_request_concurrency = 1

    # An instance reads its secrets when it starts. This makes the apply after a new value replace the instances.
    annotations = {
      logmend-secret-versions = join(" ", [for id, latest in data.google_secret_manager_secret_version.latest : "${id}:${latest.version}"])
    }

    scaling {
      max_instance_count = local.max_workers
    }

    containers {
      image = local.images.resolve
      args  = ["worker"]

      resources {
        limits   = local.limits
        cpu_idle = true
      }

      startup_probe {
        period_seconds    = 2
        failure_threshold = 30
        http_get {
          path = "/health"
        }
      }

      env {
        name  = local.config_variable.name
        value = local.config_variable.value
      }

      dynamic "env" {
        for_each = local.secret_variables.worker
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

  depends_on = [terraform_data.build, terraform_data.grants_ready, terraform_data.placeholder]
}

resource "google_cloud_run_v2_service_iam_member" "push" {
  project  = local.project
  location = google_cloud_run_v2_service.worker.location
  name     = google_cloud_run_v2_service.worker.name
  role     = "roles/run.invoker"
  member   = local.members.push
}
