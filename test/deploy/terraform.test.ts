import { beforeAll, describe, expect, it } from 'vitest';
import { JOB_DEADLINE, SECOND, WORKER_DEADLINE } from '../../src/config/durations.ts';
import { writeFiles } from '../support/process.ts';
import { missing } from '../support/tools.ts';
import { checkout, fixture, TERRAFORM } from './terraform.ts';

const CONSENT = { upgrade_log_buckets: true };

describe.skipIf(missing('Terraform', TERRAFORM))('the Terraform module', () => {
  let copy: ReturnType<typeof checkout>;
  let resources: ReturnType<typeof copy.plan>['resources'];
  const ofKind = (kind: string) => resources.filter((resource) => resource.kind === kind);

  beforeAll(() => {
    copy = checkout();
    resources = copy.plan(fixture('full'), CONSENT).resources;
  });

  it.each([
    'terraform fmt -check -diff *.tf tests/*.hcl tests/mocks/*.hcl',
    'terraform validate -no-color',
    'tflint --no-color',
    'terraform test -no-color',
  ])('passes %s', (command) => {
    const { status, output } = copy.run(command);
    expect(status, output).toBe(0);
  });

  it('grants exactly these roles: none is primitive, and none is public', () => {
    const grants = resources
      .filter((resource) => resource.role || /_iam_/.test(resource.kind))
      .map((grant) => {
        const who = (grant.member ?? grant.user_by_email).replace(/^serviceAccount:|@.*/g, '');
        const narrow = grant.secret_id ?? grant.bucket ?? grant.topic ?? grant.subscription ?? grant.repository;
        const where = narrow ?? grant.name ?? grant.dataset_id ?? grant.service_account_id ?? grant.project;
        return `${who} ${grant.role} ${where.replace(/.*\/|@.*/g, '')}`;
      });
    expect(grants.sort()).toEqual([
      'logmend-build roles/artifactregistry.writer logmend',
      'logmend-build roles/logging.logWriter acme-ops',
      'logmend-build roles/storage.objectViewer acme-ops-logmend-build',
      'logmend-push roles/run.invoker logmend-worker',
      'logmend-resolve roles/errorreporting.writer acme-ops',
      'logmend-resolve roles/pubsub.publisher fixes',
      'logmend-resolve roles/secretmanager.secretAccessor logmend-chat-on-call',
      'logmend-resolve roles/secretmanager.secretAccessor logmend-github-key',
      'logmend-resolve roles/storage.objectUser acme-state',
      'logmend-scheduler roles/run.invoker logmend-resolve',
      'logmend-scheduler roles/run.invoker logmend-triage',
      'logmend-triage READER all_logs',
      'logmend-triage READER logmend_logs',
      'logmend-triage roles/aiplatform.user acme-ops',
      'logmend-triage roles/bigquery.jobUser acme-ops',
      'logmend-triage roles/errorreporting.user acme-staging',
      'logmend-triage roles/errorreporting.writer acme-ops',
      'logmend-triage roles/logging.viewAccessor central',
      'logmend-triage roles/logging.viewer acme-data',
      'logmend-triage roles/logging.viewer acme-prod',
      'logmend-triage roles/logging.viewer acme-staging',
      'logmend-triage roles/secretmanager.secretAccessor logmend-chat-on-call',
      'logmend-triage roles/secretmanager.secretAccessor logmend-github-key',
      'logmend-triage roles/secretmanager.secretAccessor logmend-mcp-wiki',
      'logmend-triage roles/storage.objectUser acme-state',
      'logmend-worker roles/aiplatform.user acme-ops',
      'logmend-worker roles/errorreporting.writer acme-ops',
      'logmend-worker roles/secretmanager.secretAccessor logmend-chat-on-call',
      'logmend-worker roles/secretmanager.secretAccessor logmend-github-key',
      'logmend-worker roles/storage.objectUser acme-state',
      'service-123456789012 roles/iam.serviceAccountTokenCreator logmend-push',
      'service-123456789012 roles/pubsub.publisher fixes-dead',
      'service-123456789012 roles/pubsub.subscriber fixes-push',
    ]);
  });

  it('gives each process the time that its own deadline assumes', () => {
    const timeouts = ofKind('google_cloud_run_v2_job').map((job) => job.template[0].template[0].timeout);
    expect(timeouts).toEqual(Array(2).fill(`${JOB_DEADLINE / SECOND}s`));
    const push = ofKind('google_pubsub_subscription').find(({ name }) => name.endsWith('-push'));
    expect(push.ack_deadline_seconds * SECOND).toBeGreaterThan(WORKER_DEADLINE);
  });

  it.each([
    ['0 * * * *', 60, '*/5 * * * *', 5, {}],
    ['10,20 * * * *', 60, '0 6 * * *', 1440, {}],
    ['0 */5 * * *', 1440, '*/5 * * * 1-5', 10_080, {}],
    ['*/90 * * * *', 60, '0 9-17 * * MON-FRI', 3840, { resolve: 3840 }],
  ])(
    'waits out the gap of "%s" (%i minutes) and of "%s" (%i), given %j',
    (first, firstGap, second, secondGap, gaps) => {
      const config = `${fixture('minimal')}triage: {schedule: "${first}"}\nresolve: {schedule: "${second}"}`;
      const planned = copy.plan(config, { schedule_gap_minutes: gaps }).resources;
      const queryOf = (key: string) =>
        planned.find((resource) => resource.key === key).conditions[0].condition_prometheus_query_language[0].query;
      expect(queryOf('triage-silent')).toContain(`[${firstGap + 15}m]`);
      expect(queryOf('resolve-silent')).toContain(`[${secondGap + 15}m]`);
    },
  );

  it.each([{ worker: 5 }, { triage: 0 }, { triage: 1.5 }])('refuses the gaps %j', (gaps) => {
    const { errors } = copy.plan(fixture('minimal'), { schedule_gap_minutes: gaps });
    expect(errors).toEqual([expect.stringContaining('whole minutes')]);
  });

  it.each([
    ['no App', 'project: acme-ops', 'github.appId'],
    ['a misspelt mode', `${fixture('minimal')}triage: {mode: dryrun}`, 'off, dry-run or live'],
    ['a folder as its store', `${fixture('minimal')}store: state`, 'gs://BUCKET'],
    ['a name that reads as a boolean', `${fixture('minimal')}chat: [on]`, 'quote a Chat or MCP name'],
    ['a monthly schedule', `${fixture('minimal')}triage: {schedule: "0 0 1 * *"}`, 'five cron fields'],
    ['a schedule in words', `${fixture('minimal')}triage: {schedule: every 5 minutes}`, 'five cron fields'],
    ['too much text', `${fixture('minimal')}# ${'é'.repeat(17_000)}`, '32 KiB'],
  ])('refuses a logmend.yaml with %s', (_, config, reason) => {
    expect(copy.plan(config).errors).toEqual([expect.stringContaining(reason)]);
  });

  it('applies as a module: it waits for the APIs and grants, seeds the secret and builds the image', () => {
    writeFiles(copy.root, {
      'team/infra/logmend.yaml': `${fixture('minimal')}sources: [{type: log-analytics}]`,
      'team/infra/main.tf': `terraform {
          required_providers {
            google = { source = "hashicorp/google" }
          }
        }
        module "logmend" {
          source              = "../../terraform"
          count               = 1
          config_file         = "logmend.yaml"
          upgrade_log_buckets = true
        }`,
      'team/infra/apply.tftest.hcl': `mock_provider "google" {
          mock_resource "google_service_account" {
            defaults = {
              member = "serviceAccount:account@example.com"
              name   = "projects/acme-ops/serviceAccounts/account@acme-ops.iam.gserviceaccount.com"
            }
          }
        }
        run "first" {}
        run "second" {}`,
    });
    const { status, output } = copy.run('terraform init && terraform test -no-color', { folder: 'team/infra' });
    expect(status, output).toBe(0);

    const calls = copy.calls().map((call) => call.split(' ', 3).join(' '));
    expect(calls[0]).toBe('sleep 60');
    expect(calls.indexOf('sleep 90')).toBeLessThan(calls.indexOf('gcloud builds submit'));
    // Each happens once, so the second apply did nothing.
    expect(calls.toSorted()).toEqual([
      'gcloud artifacts docker',
      'gcloud builds submit',
      'gcloud logging buckets',
      'gcloud secrets versions',
      'gcloud secrets versions',
      'sleep 60',
      'sleep 90',
      'stdin unset',
    ]);
  });

  it('never puts the placeholder over a value', () => {
    const before = copy.calls().length;
    const env = { PROJECT: 'acme-ops', SECRET: 'logmend-github-key', HAS_VERSION: '2' };
    expect(copy.run('sh scripts/add-placeholder.sh', { env }).status).toBe(0);
    expect(copy.calls().slice(before).join('\n')).toMatch(/^gcloud secrets versions list [^\n]*$/);
  });
});
