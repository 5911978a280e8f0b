import { expect, test } from 'vitest';
import { dependencyOf, isSameDependency } from '../../src/bugs/dependency.ts';
import { identityOf } from '../../src/grouping/fingerprint.ts';

const node = (message: string, library = '') =>
  `${message}\n${library && `    at next (/app/node_modules/${library}/lib/client.js:9:3)\n`}    at load (/app/src/cart.js:2:21)`;
const python = (last: string) =>
  `Traceback (most recent call last):\n  File "/app/cart.py", line 3, in load\n    rows = fetch()\n${last}`;
const java = (first: string) => `${first}\n\tat com.acme.Cart.load(Cart.java:12)`;
const [POSTGRES, DATABASE, UNNAMED, SYMPTOM] = [
  { kind: 'PostgreSQL' },
  { kind: 'the database' },
  {},
  { isSymptom: true },
];

test.each<[string, object | undefined]>([
  [node('Error: connect ECONNREFUSED 10.0.0.5:5432'), POSTGRES],
  [node('Error: Connection terminated unexpectedly', 'pg'), POSTGRES],
  [node('Error: Connection terminated unexpectedly'), UNNAMED],
  [node('Error: timeout exceeded when trying to connect', 'pg-pool'), POSTGRES],
  [node('error: the database system is starting up'), DATABASE],
  [node('error: sorry, too many clients already'), UNNAMED],
  [node('error: canceling statement due to statement timeout', 'pg-protocol'), POSTGRES],
  [node('Error: getaddrinfo ENOTFOUND cache-prod-2.internal'), { host: 'cache.internal' }],
  [node("ReplyError: READONLY You can't write against a read only replica.", 'ioredis'), { kind: 'Redis' }],
  [node('TypeError: fetch failed'), UNNAMED],
  [node('AxiosError: Request failed with status code 503'), UNNAMED],
  [node('Error: 14 UNAVAILABLE: No connection established'), UNNAMED],
  [python('psycopg2.OperationalError: server closed the connection unexpectedly'), POSTGRES],
  [python("pymysql.err.OperationalError: (2006, 'MySQL server has gone away')"), { kind: 'MySQL' }],
  [python('sqlalchemy.exc.TimeoutError: QueuePool limit of size 5 overflow 10 reached'), DATABASE],
  [
    python('requests.exceptions.HTTPError: 500 Server Error: Oops for url: https://api.pay.example/v1'),
    { host: 'api.pay.example' },
  ],
  [java('java.sql.SQLTransientConnectionException: HikariPool-1 - Connection is not available'), DATABASE],
  ['query orders: dial tcp 10.0.0.5:3306: i/o timeout', { kind: 'MySQL' }],
  ['HTTP 503 POST /orders', SYMPTOM],
  [node('Error: Rendering timed out'), SYMPTOM],
  [node("TypeError: Cannot read properties of undefined (reading 'timeout')", 'pg'), undefined],
  [node('error: duplicate key value violates unique constraint "orders_pkey"', 'pg'), undefined],
  [node('Error: sql: no rows in result set status=500', 'pg'), undefined],
  [node('AxiosError: Request failed with status code 404'), undefined],
  ['Error: The cart is empty\n    at connectionFailed (/app/src/timeout.js:2:21)', undefined],
])('%j is about %j', (text, dependency) => {
  expect(dependencyOf(identityOf('shop', text), () => text)).toEqual(dependency);
});

test.each([
  [POSTGRES, POSTGRES, true],
  [POSTGRES, DATABASE, true],
  [{ kind: 'Redis' }, DATABASE, false],
  [POSTGRES, { ...POSTGRES, host: 'orders.internal' }, true],
  [{ ...POSTGRES, host: 'users.internal' }, { ...POSTGRES, host: 'orders.internal' }, false],
  [POSTGRES, { host: 'api.pay.example' }, false],
  [POSTGRES, UNNAMED, undefined],
])('%j and %j are the same: %s', (a, b, isSame) => {
  expect([isSameDependency(a, b), isSameDependency(b, a)]).toEqual([isSame, isSame]);
});
