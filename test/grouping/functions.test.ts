import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { EventContext } from '../../src/grouping/context.ts';
import { identityOf } from '../../src/grouping/fingerprint.ts';
import { countBugs, functionOf, nodeTrace, pythonTrace, title } from './support.ts';

const NULL_PLAN = "TypeError: Cannot read properties of null (reading 'plan')";
const javaTrace = (header: string, ...frames: string[]) =>
  [header, ...frames.map((frame) => `\tat ${frame}`)].join('\n');
const phpTrace = (header: string, ...calls: string[]) =>
  [header, 'Stack trace:', ...[...calls, '{main}'].map((call, index) => `#${index} ${call}`)].join('\n');
const bugsIn = (text: string, ...contexts: EventContext[]) =>
  new Set(contexts.map((context) => identityOf('shop', text, { context }).fingerprint)).size;

describe('a rebuild', () => {
  it('keeps a bug whatever short name, chunk and column it gives', () => {
    const name = fc.stringMatching(/^[A-Za-z$_][A-Za-z\d$_]?$/);
    const chunk = fc.stringMatching(/^\d{1,4}(?:-[\w]{8})?$/);
    const builds = fc.sample(fc.tuple(name, name, chunk, fc.integer({ min: 250, max: 900_000 })), 500);
    const texts = builds.map(([callee, variable, file, column]) =>
      nodeTrace(`TypeError: ${variable}.rows.map is not a function`, `${callee} (/app/chunks/${file}.js:1:${column})`),
    );
    expect(countBugs(texts)).toBe(1);
  });

  it.each([
    ['W (/app/server.js:1:90)', 'eH (/app/server.js:1:41)', 'nte (/app/server.js:9:5120)', '/app/server.js:1:700'],
    ['Xe.total (/app/server.js:1:900)', 't.total (/app/server.js:1:90)', 'total$1 (/app/server.js:80:3)'],
    ['Module.u [as total] (/app/server.js:1:900)', 'total (/app/server.js:1:900)'],
    ['new Qt (/app/server.js:1:900)', 'async r (/app/server.js:1:900)', '_callee3$ (/app/server.js:8:2)'],
    ['e (/app/chunk-5FJ2KQ7A.mjs:1:900)', 'n (/app/chunk-ZZWKRTPB.mjs:1:900)'],
  ])('keeps the bug of the frame %s', (...frames) => {
    expect(countBugs(frames.map((frame) => nodeTrace(NULL_PLAN, frame)))).toBe(1);
  });

  it.each([
    ['TypeError: (0 , r.total) is not a function', 'TypeError: (0 , aB.total) is not a function'],
    [
      "TypeError: Cannot destructure property 'id' of 'a' as it is null.",
      "TypeError: Cannot destructure property 'id' of 'nt' as it is null.",
    ],
    [
      "ReferenceError: Cannot access 'x' before initialization",
      "ReferenceError: Cannot access 'Ke' before initialization",
    ],
    ['Xe: Seat is taken', 't: Seat is taken'],
  ])('keeps the bug of the message %s', (...headers) => {
    expect(countBugs(headers.map((header) => nodeTrace(header, 'e (/app/server.js:1:900)')))).toBe(1);
  });

  it.each([
    ['Xe.total (/app/server.js:1:900)', 'Xe.refund (/app/server.js:1:900)'],
    ['up (/app/migrate.js:3:9)', 'go (/app/migrate.js:9:9)'],
    ['e (.next/server/app/products/[slug]/page.js:2:861)', 'e (.next/server/app/brands/[slug]/page.js:2:861)'],
  ])('does not merge %s with %s', (...frames) => {
    expect(countBugs(frames.map((frame) => nodeTrace(NULL_PLAN, frame)))).toBe(2);
  });
});

describe('a generated name', () => {
  const template = (folder: string, id: string) =>
    `NoMethodError (undefined method \`label' for nil):\napp/views/${folder}/show.html.erb:4:in \`block in _app_views_${folder}_show_html_erb_${id}'`;

  it('of a template does not count, but its folder does', () => {
    expect(countBugs([template('rooms', '_1843920011_47200'), template('rooms', '__920177345120_51880')])).toBe(1);
    expect(title(template('halls', '_18_47'))).toBe(
      "NoMethodError: undefined method `label' for nil (in halls/show.html)",
    );
  });

  it.each([
    ['Script1718.run(Script1718.groovy:3)', 'Script20431.run(Script20431.groovy:3)'],
    ['shop.Job$_run_closure2.doCall(Job.groovy:3)', 'shop.Job$_run_closure5.doCall(Job.groovy:3)'],
    ['shop.Cart_3f9a2c1d77.total(Unknown Source)', 'shop.Cart_b01e44c9aa.total(Unknown Source)'],
  ])('does not count in %s', (...frames) => {
    expect(countBugs(frames.map((frame) => javaTrace('java.lang.IllegalStateException: late', frame)))).toBe(1);
  });

  it('of a compiled view gives way to the view', () => {
    const text = phpTrace(
      'Uncaught ErrorException: Undefined variable $rooms (View: /app/resources/views/hotel/list.blade.php) in /app/storage/framework/views/9c1f0a7be2.php:7',
      '/app/vendor/view/Engine.php(58): include()',
    );
    expect(title(text)).toBe('ErrorException: Undefined variable $rooms (in hotel/list)');
  });
});

describe('an error handler', () => {
  it('that made an exception of a PHP warning is not the function', () => {
    const text = phpTrace(
      'Uncaught ErrorException: Attempt to read property "id" on null in /app/Http/InvoiceController.php:38',
      '/app/vendor/boot/HandleExceptions.php(255): Boot\\HandleExceptions->handleError(2)',
      '/app/Http/InvoiceController.php(38): Boot\\HandleExceptions->{closure}(2)',
      '/app/vendor/routing/Controller.php(54): App\\Http\\InvoiceController->show()',
    );
    expect(title(text)).toBe('ErrorException: Attempt to read property "id" on null (in InvoiceController.show)');
  });

  it.each(['handleDbError', 'toHttpError', 'AllExceptionsFilter.catch', 'Logger.error'])(
    'of the application, %s, leaves the blame to its caller',
    (handler) => {
      const frames = [`${handler} (/app/errors.js:1:1)`, 'pay (/app/cart.js:1:1)'];
      expect(functionOf(nodeTrace('Error: late', ...frames))).toBe('cart.pay');
      expect(functionOf(nodeTrace(NULL_PLAN, ...frames))).toBe(`errors.${handler}`);
    },
  );

  it('of a framework is passed over where all frames are its', () => {
    const frames = ['middleware/debug_exceptions.rb', 'middleware/show_exceptions.rb', 'rack/logger.rb'];
    const text = ['Web::RoutingError (No route):', ...frames.map((file) => `/app/gems/web/${file}:6:in \`call'`)].join(
      '\n',
    );
    expect(functionOf(text)).toBe('logger.call');
  });

  it('is not replaced by a filter or a front controller that only passed the request on', () => {
    const java = javaTrace(
      'java.lang.IllegalStateException: late',
      'org.apache.web.Binder.bind(Binder.java:1)',
      'org.apache.web.Chain.doFilter(Chain.java:1)',
      'com.shop.RequestIds.doFilter(RequestIds.java:1)',
    );
    const php = phpTrace(
      'Uncaught LogicException: late in /app/vendor/web/Router.php:3',
      '/app/vendor/web/Kernel.php(5): Web\\Router->match()',
      '/app/public/index.php(9): Web\\Kernel->handle()',
    );
    expect([java, php].map((text) => identityOf('shop', text).trace)).toEqual(['library', 'library']);
  });
});

describe('the route', () => {
  const inline = nodeTrace(NULL_PLAN, '/app/routes/orders.js:102:33');

  it.each([
    inline,
    nodeTrace(NULL_PLAN, 'Nx (/app/server.js:74:6686)'),
    'panic: late\n\ngoroutine 7 [running]:\nmain.setupRouter.func2(0x1)\n\t/app/main.go:20 +0x1',
    javaTrace('java.lang.IllegalStateException: late', 'shop.App.lambda$main$3(App.java:9)'),
    'System.Exception: late\n   at Program.<>c.<<Main>$>b__0_1() in /src/Program.cs:line 9',
    "KeyError - late:\n\t/app/app.rb:9:in `block in <main>'",
    phpTrace('Uncaught Exception: late in /app/routes/web.php:9', '/app/vendor/Route.php(2): {closure}()'),
  ])('stands in for the nameless function of %j', (text) => {
    expect(bugsIn(text, { route: '/customers/c91' }, { route: '/customers/ann' })).toBe(1);
    expect(bugsIn(text, { route: '/customers/c91' }, { route: '/refund' })).toBe(2);
  });

  it('counts whole as a pattern, and behind the mount of an API', () => {
    expect(bugsIn(inline, { route: '/orders/:id' }, { route: '/orders/:id/refund' })).toBe(2);
    expect(bugsIn(inline, { route: '/api/v2/orders/7' }, { route: '/api/v2/refunds/7' })).toBe(2);
    expect(bugsIn(inline, { route: '/7412/orders' }, { route: '/88/orders' })).toBe(1);
    expect(identityOf('shop', inline, { context: { route: '/refund' } }).title).toBe(
      `${NULL_PLAN} (in orders on /refund)`,
    );
  });

  it.each([
    nodeTrace(NULL_PLAN, 'total (/app/cart.js:1:1)'),
    nodeTrace('Error: connect ECONNREFUSED 10.0.0.1:5432', 'done (node:net:1:1)'),
    javaTrace('java.lang.IllegalStateException: late', 'shop.Cart.lambda$total$3(Cart.java:9)'),
    'Request failed\njava.lang.NullPointerException: null',
  ])('does not count for %j', (text) => {
    expect(bugsIn(text, {}, { route: '/orders' }, { route: '/refund' })).toBe(1);
  });
});

describe('a failed request with nothing more to say', () => {
  it('is one bug for each status and first segment', () => {
    const texts = [
      '500 POST /orders/7',
      '500 POST https://shop.example.com/orders/8?x=1',
      '502 POST /orders/7',
      '500 POST /refund',
    ];
    expect(countBugs(texts.map((text) => `HTTP ${text}`))).toBe(3);
  });

  it('takes the route from its context where it names none', () => {
    const text = 'request completed status=500';
    expect(bugsIn(text, { route: '/orders/7' }, { route: '/orders/8' }, { route: '/refund' })).toBe(2);
    expect(identityOf('shop', text, { context: { route: '/refund' } }).title).toBe(`${text} (on /refund)`);
  });
});

describe('the upstream', () => {
  const axios = nodeTrace(
    'AxiosError: Request failed with status code 503',
    'settle (/app/node_modules/axios/a.js:1:1)',
  );

  it.each([
    ['getaddrinfo ENOTFOUND @', ''],
    ["HTTPSConnectionPool(host='@', port=443): Read timed out. (read timeout=5)", ':443'],
    ['Get "https://@/v1/rates?day=3": context deadline exceeded', ''],
    ['dial tcp: lookup @ on 10.0.0.2:53: no such host', ''],
    ['503 Server Error: Service Unavailable for url: https://@/v1', ''],
    ['I/O error on POST request for "https://@/v1": Read timed out', ''],
    ['cURL error 6: Could not resolve host: @', ''],
    ['Failed to open TCP connection to @:443 (execution expired)', ':443'],
    ['Connection refused (@:8443)', ':8443'],
    ['java.net.UnknownHostException: @\n\tat java.net.Inet.get(Inet.java:1)', ''],
    [`${axios} {\n  config: {\n    baseURL: 'https://@',\n    url: '/charge'\n  }\n}`, ''],
  ])('is found in %j, and tells calls apart', (text, port) => {
    const calling = (host: string) => text.replace('@', host);
    expect(identityOf('shop', calling('rates.example.com')).upstream).toBe(`rates.example.com${port}`);
    expect(title(calling('rates.example.com'))).toContain('rates.example.com');
    expect(countBugs(['rates.example.com', 'maps.example.com'].map(calling))).toBe(2);
    expect(countBugs(['rates.example.com', 'rates-staging.example.com', 'rates-2.example.com'].map(calling))).toBe(1);
  });

  it('is found in a wrapper of the root cause', () => {
    const wrapper = pythonTrace("requests.ConnectionError: HTTPConnectionPool(host='ledger', port=81): Max retries");
    const text = `${pythonTrace('OSError: gone')}\n\nThe above exception was the direct cause of the following exception:\n\n${wrapper}`;
    expect(identityOf('shop', text).upstream).toBe('ledger:81');
  });

  it('does not count where the application has a named frame', () => {
    const text = `${axios}\n    at notify (/app/hooks.js:1:1)`;
    expect(bugsIn(text, { upstream: 'a.example.com' }, { upstream: 'b.example.org' })).toBe(1);
  });

  it('counts by port and first segment where it is a bare address', () => {
    const at = (...addresses: string[]) => bugsIn(axios, ...addresses.map((upstream) => ({ upstream })));
    expect(at('10.0.0.1:3001', '10.0.0.2:3001')).toBe(1);
    expect(at('10.0.0.1:3001', '10.0.0.1:3002')).toBe(2);
    expect(at('10.0.0.1:41001', '10.0.0.1:52002')).toBe(1);
    expect(at('http://10.0.0.1/payments/7', 'http://10.0.0.1/payments/8', 'http://10.0.0.1/shipping/7')).toBe(2);
    expect(bugsIn(axios, { upstream: '10.0.0.1', route: '/pay' }, { upstream: '10.0.0.1', route: '/ship' })).toBe(2);
  });

  it('never holds the credentials of a URL', () => {
    expect(identityOf('shop', 'Cannot connect to redis://ann:hunter2@cache.example.com:6379/0').upstream).toBe(
      'cache.example.com:6379',
    );
  });
});

describe('the evidence of an event', () => {
  const header = 'Npgsql.PostgresException (0x80004005): no seat for fern in "Members"';
  const library = `${header}\n   at Npgsql.Connector.Read(Boolean async)`;
  const app = `${library}\n   at Club.Members.Join(Form form) in /src/Members.cs:line 31`;
  const layers = [app, library, 'Saving failed: PostgresException: no seat for fern in "Members"'];

  it('says which frames it has', () => {
    expect(layers.map((text) => identityOf('shop', text))).toMatchObject([
      { trace: 'app', path: '/src/Members.cs' },
      { trace: 'library', path: undefined },
      { trace: 'none', path: undefined },
    ]);
  });

  it('has one cause in every layer, and another for another error', () => {
    const causes = [...layers, app.replace('no seat', 'no room')].map((text) => identityOf('shop', text).cause);
    expect(causes.map((cause) => cause === causes[0])).toEqual([true, true, true, false]);
  });

  it('has one signature in every service, and another in another function', () => {
    expect(identityOf('till', app).signature).toBe(identityOf('shop', app).signature);
    expect(identityOf('shop', library).signature).not.toBe(identityOf('shop', app).signature);
  });
});
