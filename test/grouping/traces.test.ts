import { describe, expect, it } from 'vitest';
import { framesOf } from '../../src/grouping/trace.ts';
import { countBugs, FIXTURE_FILES, fingerprint, fixture, nodeTrace, pythonTrace, title } from './support.ts';

/** Some loggers print a group of errors without its members, so that the event does not hold its root cause. */
const lacksMembers = (text: string) => /AggregateError|ExceptionGroup/.test(text) && !/\[errors\]|- 1 -/.test(text);

describe.each(FIXTURE_FILES)('%s', (file) => {
  const events = fixture(file);
  const bugs = new Set(events.map(({ bug }) => bug)).size;

  it('gives each bug one fingerprint, however it was logged', () => {
    const complete = events.filter(({ text }) => !lacksMembers(text));
    expect(new Set(complete.map(({ bug, text }) => `${bug} ${fingerprint(text)}`)).size).toBe(bugs);
  });

  it('gives no two bugs the same fingerprint', () => {
    const owners = new Map<string, Set<string>>();
    for (const { bug, text } of events)
      owners.set(fingerprint(text), (owners.get(fingerprint(text)) ?? new Set()).add(bug));
    const merged = [...owners.values()].filter(({ size }) => size > 1).flatMap((names) => [...names]);
    expect(merged).toEqual([]);
  });
});

describe('the root cause', () => {
  it('tells one message from two functions apart', () => {
    const header = "TypeError: Cannot read properties of undefined (reading 'price')";
    expect(
      countBugs([nodeTrace(header, 'total (/app/cart.js:1:1)'), nodeTrace(header, 'ship (/app/ship.js:1:1)')]),
    ).toBe(2);
  });

  it('gives the title, not its wrapper', () => {
    const wrapped = (cause: string) =>
      `com.shop.Wrapped: Checkout failed\n\tat com.shop.Cart.pay(Cart.java:9)\nCaused by: ${cause}\n\t... 1 more`;
    const texts = [
      wrapped('java.net.ConnectException: Connection refused'),
      wrapped('com.shop.SoldOut: none left'),
      pythonTrace("KeyError: 'rate'", 'tax["rate"]'),
      pythonTrace('ZeroDivisionError: division by zero'),
    ];
    expect(countBugs(texts)).toBe(4);
    expect(texts.map(title)).toEqual([
      'ConnectException: Connection refused (in Cart.pay)',
      'SoldOut: none left (in Cart.pay)',
      "KeyError: 'rate' (in cart.total)",
      'ZeroDivisionError: division by zero (in cart.total)',
    ]);
  });

  it('is the first member of an AggregateError', () => {
    const text = [
      '[AggregateError: All promises were rejected] {',
      '  [errors]: [',
      nodeTrace('    RangeError: too far', 'quote (/app/ship.js:3:9),'),
      nodeTrace('    TypeError: other', 'book (/app/ship.js:8:9)'),
      '  ]',
      '}',
    ].join('\n');
    expect(title(text)).toBe('RangeError: too far (in ship.quote)');
  });

  it('is the later error where an except block has a bug of its own', () => {
    const during = (later: string) =>
      `${pythonTrace('OSError: gone')}\n\nDuring handling of the above exception, another exception occurred:\n\n${later}`;
    expect(title(during(pythonTrace('Wrapped: no', 'raise Wrapped("no")')))).toMatch(/^OSError/);
    expect(title(during(pythonTrace('Wrapped: no', 'except OSError: raise Wrapped()')))).toMatch(/^OSError/);
    expect(title(during(pythonTrace('NameError: lgo', 'lgo.warn(e)')))).toMatch(/^NameError/);
  });

  it('is found above the frames where the runtime prints it there', () => {
    const text =
      '[ERROR] ValueError: bad\rTraceback (most recent call last):\r  File "/var/task/app.py", line 3, in handle\r    work()';
    expect(title(text)).toBe('ValueError: bad (in app.handle)');
  });

  it('is the cause of a wrapped Go error', () => {
    const wrapped = (cause: string) => `${cause}\nload labels\ndepot/stock.Labels\n\t/app/stock/stock.go:5`;
    expect(['permission denied', 'is a directory'].map(wrapped).map(title)).toEqual([
      'permission denied (in stock.Labels)',
      'is a directory (in stock.Labels)',
    ]);
  });

  it('is found behind a message of several lines', () => {
    const node = nodeTrace('Error: not equal:\n+ 1\n- 2', 'total (/app/cart.js:1:1)');
    expect(fingerprint(`error: not equal:\n+ 1\n- 2 ${JSON.stringify({ stack: node })}`)).toBe(fingerprint(node));
    const said = 'no value\n at [Source: line 1]';
    const java = `a.BadException: ${said}\n\tat com.shop.Cart.pay(Cart.java:9)`;
    expect(fingerprint(`ERROR Request failed: ${said}\n${java}`)).toBe(fingerprint(java));
  });

  it('is the wrapper where its cause was left unprinted', () => {
    const text = `${nodeTrace('Error: sync failed', 'sync (/app/cart.js:1:1) {')}\n  [cause]: [Error]\n}`;
    expect(title(text)).toBe('Error: sync failed (in cart.sync)');
  });

  it('is found in a JSON field of any name', () => {
    const trace = pythonTrace('OSError: gone');
    expect(fingerprint(JSON.stringify({ event: 'job_failed', details: trace }))).toBe(fingerprint(trace));
  });

  it("leaves out the complaint of a dependency's parser, but not of the application's or a database's", () => {
    const bugs = (type: string, ...above: string[]) =>
      countBugs(
        ['Unexpected end of input', 'Expected a property name'].map((message) =>
          nodeTrace(`${type}: ${message}`, ...above, 'load (/app/cart.js:1:1)'),
        ),
      );
    expect(bugs('SyntaxError', 'JSON.parse (<anonymous>)')).toBe(1);
    expect(bugs('SyntaxError')).toBe(2);
    expect(bugs('SqlSyntaxError', 'query (/app/node_modules/db/index.js:1:1)')).toBe(2);
  });

  it('is the last cause of a Rust error report', () => {
    expect(title('Error: load settings\n\nCaused by:\n    0: read file\n    1: Permission denied')).toBe(
      'Permission denied',
    );
  });
});

describe('the function', () => {
  it('does not depend on the object that it was called on', () => {
    const callers = ['tick', 'Object.tick', 'async tick', 'Timeout.tick [as _onTimeout]', 'exports.tick'];
    expect(countBugs(callers.map((name) => nodeTrace('Error: late', `${name} (/app/clock.js:1:1)`)))).toBe(1);
  });

  it('of a nameless callback is the one that passed it', () => {
    const node = nodeTrace('Error: late', '/app/cart.js:2:9', 'Array.map (<anonymous>)', 'total (/app/cart.js:2:1)');
    const php =
      'Uncaught Error: late in /app/Cart.php:3\nStack trace:\n#0 [internal function]: Cart->{closure}()\n#1 /app/Cart.php(2): array_map()\n#2 /app/index.php(9): Cart->total()';
    expect([node, php].map(title)).toEqual(['Error: late (in cart.total)', 'Error: late (in Cart.total)']);
  });

  it.each(['assertPositive', 'ensureValid', 'mustParseDate'])('is the caller of the helper %s', (helper) => {
    const from = (caller: string) => nodeTrace('Error: bad', `${helper} (/app/a.js:1:1)`, `${caller} (/app/b.js:1:1)`);
    expect(countBugs(['pay', 'refund'].map(from))).toBe(2);
  });

  it('keeps the folder of a file with a common name, but not the deploy directory', () => {
    const at = (path: string) => nodeTrace('Error: late', `handle (${path}:1:1)`);
    expect(countBugs(['/app/refunds/index.js', '/app/returns/index.js'].map(at))).toBe(2);
    const roots = ['/app', '/opt/shop', '/var/task', '/home/deploy/shop', '/srv/shop/releases/42', 'C:\\shop'];
    expect(countBugs(roots.map((root) => at(`${root}/index.js`)))).toBe(1);
  });

  it('does not depend on the hash in a bundle name', () => {
    const files = ['cart-Bq7xKp2m.js', 'cart-Zt4wLn9c.js', 'cart-vB_eY4-5.js', 'cart.js'];
    expect(countBugs(files.map((file) => nodeTrace('Error: late', `total (/app/dist/${file}:1:9)`)))).toBe(1);
  });
});

describe('framesOf', () => {
  it('is empty without a stack', () => {
    expect(framesOf('Order 7 failed at 12:30:01')).toEqual([]);
  });

  it('reads an indented traceback that lacks both ends, innermost first', () => {
    const text =
      '    File "/usr/lib/python3.11/runpy.py", line 2, in run\n    [...]\n    File "shop/cart.py", line 7, in total\n      a / b';
    expect(framesOf(text)).toMatchObject([
      { path: 'shop/cart.py', line: 7, function: 'total', source: 'a / b', inApp: true },
      { line: 2, inApp: false },
    ]);
  });

  it.each(['04-16 10:42:35.372 12 34 E Shop: ', 'E/Shop(30549): ', 'web_1  | '])(
    'reads JVM frames behind %j on every line',
    (prefix) => {
      const lines = [
        'java.lang.Error: x',
        '\tat com.shop.Cart$1.run(Cart.kt:35)',
        '\tat java.lang.Thread.run(Thread.java:1)',
      ];
      expect(framesOf(lines.map((line) => prefix + line).join('\n'))).toMatchObject([
        { path: 'com/shop/Cart.kt', line: 35, inApp: true },
        { inApp: false },
      ]);
    },
  );
});
