import { describe, expect, it } from 'vitest';
import { identityOf } from '../../src/grouping/fingerprint.ts';
import { ALL_TEXTS, countBugs, fingerprint, nodeTrace, pythonTrace, title } from './support.ts';

const thrown = (header: string) => nodeTrace(header, 'parse (/app/rpc.js:9:20)');
const raised = (error: string) => pythonTrace(error);
const pretty = (value: unknown) => JSON.stringify(value, null, 2);

describe('a title', () => {
  it.each([
    [
      'an Elixir process',
      '10:00:01.100 [error] GenServer #PID<0.412.0> terminating\n** (KeyError) key :fee not found in: %{name: "Ann"}\n    (elixir 1.16.0) lib/map.ex:3: Map.fetch!/2\n    (club 0.1.0) lib/club/billing.ex:20: anonymous fn/2 in Club.Billing.charge/1\nLast message: :tick',
      'KeyError: key :fee not found in: … (in Billing.charge)',
    ],
    [
      'an Elixir exit',
      'Request: GET /a\n** (exit) an exception was raised:\n    ** (FunctionClauseError) no function clause matching in Club.Fees.rate/1\n        lib/club/fees.ex:2: Club.Fees.rate(nil)',
      'FunctionClauseError: no function clause matching in Club.Fees.rate/1 (in Fees.rate)',
    ],
    [
      'an Erlang server',
      '** Generic server <0.91.0> terminating\n** Reason for termination ==\n** {{badmatch,{error,enoent}},\n    [{cart,load,1,[{file,"src/cart.erl"},\n   {line,7}]},\n     {gen_server,try_dispatch,4,[{file,"gen_server.erl"},{line,689}]}]}',
      'badmatch (in cart:load)',
    ],
    [
      'an Erlang crash report',
      '  crasher:\n    pid: <0.91.0>\n    exception error: no match of right hand side value {error,7}\n      in function  cart:load/1 (src/cart.erl, line 7)',
      'no match of right hand side value (in cart:load)',
    ],
    [
      '.NET in German',
      'System.InvalidOperationException: Leer.\n   bei System.Linq.Enumerable.First(IEnumerable`1 source)\n   bei Lager.Regal.Buchen() in C:\\src\\Lager.cs:Zeile 14.',
      'InvalidOperationException: Leer. (in Regal.Buchen)',
    ],
    [
      '.NET in Japanese',
      'System.Exception: 在庫なし\n   場所 Shop.Cart.Pay(Int32 id) 場所 C:\\src\\Cart.cs:行 14',
      'Exception: 在庫なし (in Cart.Pay)',
    ],
    [
      'Java in French',
      'a.WrapException: échec\n\tà com.shop.Web.post(Web.java:3)\nCausé par : java.io.IOException: disque plein\n\tà com.shop.Cart.save(Cart.java:9)',
      'IOException: disque plein (in Cart.save)',
    ],
    [
      'an exception without frames',
      '12:04:23.090 ERROR Request processing failed\njava.lang.NullPointerException: null',
      'Request processing failed: java.lang.NullPointerException: null',
    ],
    [
      'a banner report',
      '10:00:00.100 ERROR \n\n********\nAPPLICATION FAILED TO START\n********\n\nDescription:\n\nPort 8080 was already in use.\n\nAction:\n\nStop it.',
      'APPLICATION FAILED TO START: Port 8080 was already in use.',
    ],
    ['a box', '╔══════════╗\n║ NO START ║\n║ The licence ran out ║\n╚══════════╝', 'NO START: The licence ran out'],
    ['a header that names a category', 'fail: Shop.Cart[0]\n      Mailbox is full', 'Mailbox is full'],
    [
      'a line that only says that something failed',
      'An error occurred.\nMailbox is full',
      'An error occurred: Mailbox is full',
    ],
    [
      "a validator's list",
      thrown(`ZodError: ${pretty([{ code: 'too_small', path: ['lines', 0, 'quantity'], message: 'Too small' }])}`),
      'ZodError: field "lines.quantity": Too small code=too_small (in rpc.parse)',
    ],
    [
      'a printed object',
      "Saving failed: {\n  code: 'PGRST116',\n  details: null,\n  message: 'The result has no rows'\n}",
      'Saving failed: The result has no rows code=PGRST116',
    ],
    [
      "a driver's pair",
      raised(`pymysql.err.OperationalError: (1054, "Unknown column 'note' in 'field list'")`),
      "OperationalError: error 1054: Unknown column 'note' in 'field list' (in cart.total)",
    ],
    [
      'a web page',
      'Rates failed: <html><head><title>502 Bad Gateway</title></head><body>ray 8f1</body></html>',
      'Rates failed: 502 Bad Gateway',
    ],
    [
      'a cause that says nothing',
      'a.SyncException: Stock sync failed\n\tat com.shop.Stock.sync(Stock.java:3)\nCaused by: java.io.EOFException\n\t... 1 more',
      'EOFException: Stock sync failed (in Stock.sync)',
    ],
    [
      'a gRPC call',
      raised(
        'grpc._channel._InactiveRpcError: <_InactiveRpcError of RPC that terminated with:\n\tstatus = StatusCode.NOT_FOUND\n\tdetails = "No such ledger"\n>',
      ),
      '_InactiveRpcError: No such ledger status=StatusCode.NOT_FOUND (in cart.total)',
    ],
    [
      "Heroku's router",
      'at=error code=H10 desc="App crashed" method=GET path="/a" dyno= status=503',
      'App crashed code=H10 status=503',
    ],
    [
      'PHP in a folder with a space',
      'Uncaught TypeError: late in C:\\My Sites\\shop\\Cart.php:3\nStack trace:\n#0 C:\\My Sites\\shop\\pay.php(9): Cart->total()',
      'TypeError: late (in Cart.total)',
    ],
    [
      'an access line',
      '10.0.0.7 - - [02/Jan/2027:08:00:00 +0000] "POST /orders?id=7 HTTP/1.1" 500 12 "-" "curl/8"',
      'HTTP 500 POST /orders',
    ],
    ['an access line with a reason', 'GET /orders 500 ledger is closed', 'GET /orders 500 ledger is closed'],
    [
      'an empty cause',
      `${thrown('Error: 5 NOT_FOUND')}\nCaused by: Error\n    at commit (/app/node_modules/db/a.js:1:1)`,
      'Error: 5 NOT_FOUND (in rpc.parse)',
    ],
    [
      "an upstream's answer",
      thrown('ApiError: {"error":{"code":429,"message":"Quota used up"}}'),
      'ApiError: Quota used up code=429 (in rpc.parse)',
    ],
    [
      'a file with a common ending',
      nodeTrace('Error: late', 'find (/app/store.service.js:1:1)'),
      'Error: late (in store.service.find)',
    ],
    ['frames alone', '    at total (/app/cart.js:1:1)', 'Error in cart.total'],
  ])('says what failed for %s', (_, text, expected) => {
    expect(title(text)).toBe(expected);
  });

  it('has the telling words and the place within 200 characters', () => {
    const wrappers = `${'Error creating bean with name x defined in a file; '.repeat(5)}nested exception is org.db.map.MappingException: Column 'id' is duplicated`;
    expect(title(wrappers)).toBe("MappingException: Column 'id' is duplicated");
    expect(title(thrown(`RangeError: Too far ${'and farther '.repeat(30)}`))).toMatch(
      /^RangeError in rpc\.parse: Too far/,
    );
  });
});

describe('a trace that lost its indent', () => {
  it('keeps its fingerprint', () => {
    const flat = (text: string) => text.replace(/^[ \t]+/gm, '');
    // Only the indent tells the cause of a suppressed exception from the error's own.
    const texts = ALL_TEXTS.filter((text) => !text.includes('Suppressed: '));
    expect(
      texts
        .filter((text) => fingerprint(flat(text)) !== fingerprint(text))
        .map(flat)
        .map(title),
    ).toEqual([]);
  });

  it('is not ended by a line of code that looks like an error', () => {
    const text =
      'File "/app/a.py", line 1, in pay\ntotal: int = add()\nFile "/app/b.py", line 2, in add\nraise Sold\nshop.Sold';
    expect(title(text)).toBe('Sold (in b.add)');
  });
});

describe('one function', () => {
  const withProperties = (message: string) => (properties: string) => `${thrown(message)} {\n  ${properties}\n}`;
  const listing = (issue: object) => thrown(`Error: ${JSON.stringify([issue])}`);

  it.each([
    ['status: 500', 'status: 503'].map(withProperties('HttpException: Http Exception')),
    ["code: 'card_declined'", "code: 'expired_card'"].map(withProperties('Error: The bank refused the call')),
    ['postcode', 'nickname'].map((field) => thrown(`ZodError: ${pretty([{ path: [field], message: 'Required' }])}`)),
    ['postcode', 'nickname'].map((field) => listing({ path: [field], message: 'Required' })),
    ['postcode', 'nickname'].map((field) =>
      raised(`ValidationError: 1 validation error for SignupIn\n${field}\n  Field required`),
    ),
    ['buyer_id', 'note'].map((column) =>
      raised(`OperationalError: (1364, "Field '${column}' doesn't have a default value")`),
    ),
    ['member_list', 'home'].map((name) => raised(`NoReverseMatch: Reverse for '${name}' not found.`)),
    ['forgot', 'forgot_too'].map((name) => `The view shop.views.${name} didn't return an HttpResponse object.`),
    ['kennel', 'vet'].map((name) => raised(`BuildError: Could not build url for endpoint '${name}'.`)),
    ['hotel', 'spa'].map((name) => thrown(`Error: View [${name}] not found.`)),
    ['mail.relay', 'mail.sender'].map((name) => thrown(`Error: Could not resolve placeholder '${name}'`)),
    ['FeeLedger', 'TaxLedger'].map((name) => thrown(`Error: "${name}" is not registered`)),
    ['shop/home.html', 'shop/cart.html'].map((name) => raised(`TemplateDoesNotExist: ${name}`)),
    ['users_login_ux', 'users_handle_ux'].map((name) => thrown(`Error: Duplicate entry 'ann' for key '${name}'`)),
    ['Cart', 'Order'].map((name) => thrown(`Error: Serialization of 'App\\Models\\${name}' is not allowed`)),
    ['Order', 'Mail'].map((job) => `${job} job failed\njava.lang.NullPointerException`),
    ['NullPointer', 'ClassCast'].map((type) => `Request failed\njava.lang.${type}Exception: null`),
  ])('has two bugs: %j, %j', (...texts) => {
    expect(countBugs(texts)).toBe(2);
  });

  it.each([
    [
      thrown('Error: Order 7 of Ann was already packed'),
      withProperties('Error: Order 8 of Bo was already packed')('status: 409'),
    ],
    [thrown('TypeError: Invalid URL'), withProperties('TypeError: Invalid URL')("code: 'ERR_INVALID_URL'")],
    ['red-shoe.example.com', 'localhost', '10.0.0.1:80'].map((host) => `Invalid HTTP_HOST header: '${host}'.`),
    ['paypal', 'ideal', 'Li Wei'].map((key) =>
      thrown(`Error: Duplicate key ${key} (attempted merging values a=${key} and b)`),
    ),
    ['tulip', 'order'].map((key) => thrown(`Error: An item with the same key has already been added. Key: ${key}`)),
    ['Li Wei', 'open door'].map((name) =>
      thrown(`Error: Too long (Connection: mysql, SQL: insert into a values (${name}))`),
    ),
    ['My note', 'Open door'].map((name) => `Saving failed: {\n  title: '${name}',\n  code: '483920'\n}`),
    [
      'Revision a-00007-r5x with message:',
      "Service a with message: Revision 'a-00002-fvb' is not ready and cannot serve traffic.",
    ].map((about) => `Ready condition status changed to False for ${about} The container failed to start.`),
    ['ann_lee', 'bo_diddley'].map((login) => thrown(`Error: Account for "${login}" not found`)),
    ['%{name: "Ann"}', '%{city: :oslo}'].map(
      (map) => `** (KeyError) key :fee not found in: ${map}\n    lib/a.ex:2: A.b/1`,
    ),
    ['db: Name or service not known', 'db'].map(
      (said) => `java.net.UnknownHostException: ${said}\n\tat com.a.B.c(B.java:1)`,
    ),
  ])('has one bug: %j, %j', (...texts) => {
    expect(countBugs(texts)).toBe(1);
  });

  it('treats a missing key alike in a traceback that quotes no code', () => {
    const withoutCode = (key: string) => `  File "/app/shop/cart.py", line 7, in total\nKeyError: '${key}'`;
    expect(countBugs([withoutCode('FR'), withoutCode('JP'), pythonTrace("KeyError: 'DE'", 'RATES[country]')])).toBe(1);
    expect(countBugs([withoutCode('coupon'), pythonTrace("KeyError: 'coupon'", 'cart["coupon"]')])).toBe(1);
  });
});

it('gives an exception without frames its class', () => {
  expect(identityOf('shop', 'Request failed\njava.lang.NullPointerException: null').type).toBe(
    'java.lang.NullPointerException',
  );
});

describe('a mask of the redaction', () => {
  it.each([
    ['Login failed for @', 'ann@example.com'],
    ["No such coupon '@'", 'SAVE20'],
    ['Cannot open /home/@/cart.json', 'ann'],
    ['Bad link https://ann:@@example.com/reset?token=@', 'x9f2'],
    ['Lock job_@ is held', '4711'],
    ['{"msg":"sync failed","pin":@}', '4711'],
  ])('counts as the value that it replaced in %s', (text, value) => {
    const masks = ['[redacted]', '[redacted-email]', '[redacted-string-12]', '[redacted-number-4]'];
    expect(countBugs([value, ...masks].map((mask) => text.replace(/(?<!@)@/g, mask)))).toBe(1);
  });
});
