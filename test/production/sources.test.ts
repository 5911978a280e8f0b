import { expect, onTestFinished, test } from 'vitest';
import { HOUR, MINUTE } from '../../src/config/durations.ts';
import { ROLE_ARN, startAws } from '../stand-ins/aws/index.ts';
import { deploy } from './deployment.ts';

test('under the default configuration a message with no trace, a timeout and a bare 5xx each become an issue', async () => {
  const { google, shop, triage } = await deploy();
  const timeout = 'The request has been terminated because it has reached the maximum request timeout.';
  const request = (status: number) => ({ status, requestMethod: 'GET', requestUrl: 'https://shop.example/cart' });
  const kinds = [
    { json: { message: 'payment failed' } },
    { text: timeout, request: request(504) },
    { request: request(502) },
  ];
  for (const [index, kind] of kinds.entries())
    google.log({ service: 'shop', at: Date.now() + index * MINUTE, ...kind }, 3);
  await triage();
  const samples = shop.issues.map(({ body }) => /```text\n(.*)/.exec(body)?.[1]);
  expect(samples.sort()).toEqual(['HTTP 502 GET /cart', timeout, 'payment failed']);
});

test('a source whose query never ends does not keep the next one from being read and filed', async () => {
  const aws = await startAws();
  onTestFinished(async () => void (await aws.close()));
  const cloudwatch = { type: 'cloudwatch', region: 'eu-west-1', roleArn: ROLE_ARN, logGroups: ['/ecs/shop'] };
  const { google, shop, occur, pass, command } = await deploy({
    config: { sources: [cloudwatch, { type: 'error-reporting' }], endpoints: aws.endpoints },
  });
  aws.group('/ecs/shop');
  aws.settings.runningPolls = Infinity;
  occur();
  pass(HOUR);
  const run = command('triage');
  await expect
    .poll(() => aws.queries.length > 0 && google.logging.requests.length >= 3, { timeout: 60_000 })
    .toBe(true);
  pass(7 * MINUTE);
  const { status, stderr } = await run;
  expect([status, shop.issues.length]).toEqual([1, 1]);
  expect(stderr).toContain('the queries did not end in time');
});
