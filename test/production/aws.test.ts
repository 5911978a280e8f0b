import { expect, onTestFinished, test } from 'vitest';
import { ROLE_ARN, startAws } from '../stand-ins/aws/index.ts';
import { CART_ERROR, deploy } from './deployment.ts';

test('one error from Google Cloud and from CloudWatch is one issue with both environments', async () => {
  const aws = await startAws();
  onTestFinished(async () => void (await aws.close()));
  const cloudwatch = {
    type: 'cloudwatch',
    env: 'aws-prod',
    region: 'eu-west-1',
    roleArn: ROLE_ARN,
    logGroupPrefixes: ['/aws/lambda/'],
  };
  const { shop, gemini, occur, triage } = await deploy({
    config: { sources: [{ type: 'error-reporting' }, cloudwatch], endpoints: aws.endpoints },
  });
  for (const request of ['8c1f3a52', '9d2e4b63']) {
    const stamp = `${new Date().toISOString()}\t${request}-7d0e-4b6a-9f21-5e4d3c2b1a09\tERROR\t`;
    aws.log({ group: '/aws/lambda/shop', message: stamp + CART_ERROR.replace('/app/', '/var/task/'), at: Date.now() });
  }
  occur(CART_ERROR, 2);
  await triage();

  expect(shop.issues).toMatchObject([{ labels: expect.arrayContaining(['env:production', 'env:aws-prod']) }]);
  expect(shop.item(1).body).toContain('** 4 events');
  expect([gemini.requests.length, aws.sessions.length]).toEqual([1, 1]);
});
