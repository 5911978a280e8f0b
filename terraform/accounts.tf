locals {
  processes = toset(["triage", "resolve", "worker"])

  accounts = {
    triage    = "Reads logs and files issues"
    resolve   = "Follows up pull requests and queues issues"
    worker    = "Writes fixes"
    scheduler = "Starts the jobs"
    push      = "Delivers messages to the worker"
    build     = "Builds the image"
  }
  members = { for name, account in google_service_account.this : name => account.member }

  # Every source reads Cloud Logging: for a request's lines, and for the errors that Error Reporting lacks.
  source_roles = {
    error-reporting = ["roles/logging.viewer", "roles/errorreporting.viewer"]
    log-analytics   = ["roles/logging.viewer"]
  }

  # Only what cannot be granted on one resource. The other grants stand beside their resources.
  project_grants = distinct(flatten([
    [for account in local.processes : { account = account, project = local.project, role = "roles/errorreporting.writer" }],
    [for account in ["triage", "worker"] : { account = account, project = local.project, role = "roles/aiplatform.user" }],
    [for _ in local.datasets : { account = "triage", project = local.project, role = "roles/bigquery.jobUser" }],
    [for source in local.google_sources : [
      for role in local.source_roles[source.type] : { account = "triage", project = source.project, role = role }
    ]],
    { account = "build", project = local.project, role = "roles/logging.logWriter" },
  ]))
}

resource "google_service_account" "this" {
  for_each = local.accounts

  project      = local.project
  account_id   = "logmend-${each.key}"
  display_name = "logmend ${each.key}"
  description  = each.value

  depends_on = [terraform_data.apis_ready]
}

resource "google_project_iam_member" "this" {
  for_each = { for grant in local.project_grants : "${grant.account} ${grant.project} ${grant.role}" => grant }

  project = each.value.project
  role    = each.value.role
  member  = local.members[each.value.account]
}

# Triage writes an issue's address to its error group. roles/errorreporting.user would also let it delete every event.
resource "google_project_iam_custom_role" "linker" {
  for_each = toset([for source in local.google_sources : source.project if source.type == "error-reporting"])

  project = each.key
  # The number keeps apart two deployments that read one project.
  role_id     = "logmend_${data.google_project.this.number}_linker"
  title       = "logmend error group linker"
  permissions = ["errorreporting.groupMetadata.update"]

  depends_on = [terraform_data.apis_ready]
}

resource "google_project_iam_member" "linker" {
  for_each = google_project_iam_custom_role.linker

  project = each.key
  role    = "projects/${each.key}/roles/${each.value.role_id}"
  member  = local.members.triage
}

# A new grant or service agent takes time to show, and Cloud Build and Cloud Run try theirs at once.
resource "terraform_data" "grants_ready" {
  triggers_replace = [local.members, keys(google_secret_manager_secret_iam_member.reader)]

  provisioner "local-exec" {
    command = "sleep 90"
  }

  depends_on = [
    google_artifact_registry_repository_iam_member.build,
    google_project_iam_member.this,
    google_storage_bucket_iam_member.build,
    google_storage_bucket_iam_member.store,
    google_workload_identity_service_agent.pubsub,
  ]
}
