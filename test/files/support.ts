import { join } from 'node:path';
import { BugTally } from '../../src/cli/scan/bug-tally.ts';
import { createIdentify } from '../../src/grouping/identify.ts';
import { readLogFile, type Unreadable } from '../../src/sources/files/log-file.ts';
import { Echoes } from '../../src/sources/stages/echoes.ts';
import { whyLeftOut, withHeaderRead } from '../../src/sources/stages/errors.ts';
import { eventOf } from '../../src/sources/stages/failures.ts';
import { scratch } from '../support/process.ts';

export const START = Date.UTC(2027, 0, 2, 8);
export const iso = (offset: number) => new Date(START + offset).toISOString();
export const jsonLines = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

export function logFile(content: string | Buffer, name = 'app.log') {
  return join(scratch({ [name]: content }), name);
}

export async function readFile(path: string) {
  let unreadable = 0;
  const onUnreadable = ({ count }: Unreadable) => {
    unreadable = count;
  };
  const all = [];
  for await (const batch of readLogFile(path, { onUnreadable })) all.push(...batch);
  const errors = all.filter((entry) => !whyLeftOut(entry, {})).map(withHeaderRead);
  return { errors, texts: errors.map(({ text }) => text), unreadable };
}

/** What `scan` makes of a log: each bug as `count title`, with its echoes under it. */
export async function bugsIn(content: string, rules = {}) {
  const tally = new BugTally();
  const echoes = new Echoes((event, failure) => tally.add(event, failure));
  const identify = createIdentify([], 'keep');
  let position = 0;
  for await (const entries of readLogFile(logFile(content), { onUnreadable: () => {} })) {
    for (const entry of entries) {
      const event = eventOf(entry, identify, rules);
      position++;
      if (typeof event !== 'string') echoes.add(event, position);
    }
  }
  echoes.end();
  return [...tally.ranked()].flatMap(({ count, title, echoes }) => [
    `${count} ${title}`,
    ...echoes.map((echo) => `  ${echo.count} ${echo.title}`),
  ]);
}

export const read = (content: string | Buffer, name?: string) => readFile(logFile(content, name));

/** Traces whose lines are hard to tell from new events: not indented, blank, or the head of another trace. */
export const TRACES = {
  nodeCrash: `/app/cart.js:12
throw new Error('Checkout failed', { cause });
^

Error: Checkout failed
    at checkout (/app/cart.js:12:7) {
  [cause]: TypeError: Cannot read properties of undefined (reading 'price')
      at total (/app/cart.js:4:19)
}

Node.js v20.20.2`,
  node: `TypeError: Cannot read properties of null (reading 'zip')
    at label (/app/ship.js:9:21)
    at async handle (/app/server.js:30:5)`,
  pythonChain: `Traceback (most recent call last):
  File "/app/store.py", line 8, in save
    cursor.execute(sql)
psycopg2.errors.UniqueViolation: duplicate key value violates unique constraint "users_email_key"
DETAIL:  Key (id)=(7) already exists.

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "/app/signup.py", line 21, in register
    raise Warning("already known")
Warning: already known`,
  pythonLongMessage: `Traceback (most recent call last):
  File "/app/orders.py", line 5, in parse
    return Order(**body)
pydantic_core.ValidationError: 1 validation error for Order
quantity
  Field required [type=missing]`,
  java: `com.shop.CheckoutException: Checkout failed
for the third time
\tat com.shop.Orders.checkout(Orders.java:14)
Caused by: java.sql.SQLException: Communications link failure

The last packet was sent 0 milliseconds ago.
\tat com.shop.Store.connect(Store.kt:31)
\t... 4 more`,
  go: `panic: assignment to entry in nil map

goroutine 1 [running]:
example.com/shop/orders.(*Cart).Add(...)
\t/app/orders/cart.go:6
main.main()
\t/app/main.go:8 +0x5c7
created by net/http.(*Server).Serve in goroutine 1
\t/usr/local/go/src/net/http/server.go:3285 +0x4b4
exit status 2`,
  rubyCause: `/app/orders.rb:55:in 'Orders#checkout': checkout failed (CheckoutError)
\tfrom /app/main.rb:26:in '<main>'
/app/orders.rb:9:in 'Orders#reserve': out of stock (StockError)
\tfrom /app/orders.rb:53:in 'Orders#checkout'
\tfrom /app/main.rb:26:in '<main>'`,
  ruby: `/app/ship.rb:29:in 'Ship#label': undefined method 'zip' for nil (NoMethodError)

  def label(order) = order.address.zip
                                  ^^^^
\tfrom /app/main.rb:26:in '<main>'`,
  php: `PHP Fatal error:  Uncaught RuntimeException: ledger is down in /app/Ledger.php:19
Stack trace:
#0 /app/index.php(33): Shop\\Ledger->connect()
#1 {main}

Next Shop\\CheckoutException: Checkout failed in /app/Orders.php:21
Stack trace:
#0 {main}
  thrown in /app/Orders.php on line 21`,
  dotnet: `Unhandled exception. Shop.CheckoutException: Checkout failed
 ---> System.FormatException: The input string was not in a correct format.
   at Shop.Orders.Parse(String text) in /app/Orders.cs:line 7
   --- End of inner exception stack trace ---
   at Shop.Orders.Checkout() in /app/Orders.cs:line 20
--- End of stack trace from previous location ---
   at Shop.Program.Main() in /app/Program.cs:line 4`,
  rust: `thread 'main' panicked at src/orders.rs:19:5:
Error: no such order
stack backtrace:
   0: shop::orders::confirm
             at ./src/orders.rs:19:5
note: Some details are omitted, run with \`RUST_BACKTRACE=full\` for a verbose backtrace.`,
};
