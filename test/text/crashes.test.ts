// Real programs crash with canaries in their headers, bodies, arguments and environment.
import { execFile } from 'node:child_process';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { redact } from '../../src/text/redact.ts';
import { events, filesIn, triageAs, workplace } from '../run/folder.ts';
import { sendJson, serve } from '../support/http.ts';
import { logmend } from '../support/process.ts';
import { missing, onPath } from '../support/tools.ts';

/** Plain words under harmless names, so that only their place can give them away. */
const CANARIES = {
  IN_HEADER: 'marmot',
  IN_COOKIE: 'badger',
  IN_BODY: 'walrus',
  IN_QUERY: 'weasel',
  IN_LOGIN: 'swordfish',
  IN_NAME: 'Mara Quill',
  IN_SETTING: 'pelican',
};
const ARGUMENT = 'lobster';

/** Each as it is, in base64 behind a user's name, and as the bytes of a Buffer. */
const FORMS = [...Object.values(CANARIES), 'Quill', ARGUMENT].flatMap((canary) => [
  canary,
  btoa(`shop:${canary}`),
  Buffer.from(canary)
    .toString('hex')
    .replace(/..(?!$)/g, '$& '),
  [...Buffer.from(canary)].join(', '),
]);
const leaksIn = (text: string) => FORMS.filter((form) => text.includes(form));

const api = await serve((request, response, body) => {
  const answer = { error: 'card_declined', received: body.toString() };
  sendJson(response, 402, answer, {
    'set-cookie': `${request.headers.cookie}; Path=/`,
    'x-tenant': CANARIES.IN_HEADER,
  });
});

function message(type: string, content: string) {
  const length = Buffer.alloc(4);
  length.writeInt32BE(content.length + 4);
  return Buffer.concat([Buffer.from(type), length, Buffer.from(content)]);
}

/** Speaks enough of PostgreSQL's protocol to let a client in and refuse its first statement. */
const database = createServer((socket) => {
  const detail = `Key (handle)=(${CANARIES.IN_BODY}) already exists.`;
  const refusal = `SERROR\0C23505\0Mduplicate key value violates unique constraint "users_handle"\0D${detail}\0\0`;
  const replies = [message('R', '\0\0\0\0'), message('E', refusal)];
  socket.on('error', () => {});
  socket.on('data', () => {
    const reply = replies.shift();
    if (reply) socket.write(Buffer.concat([reply, message('Z', 'I')]));
  });
});
await new Promise<void>((resolve) => database.listen(0, '127.0.0.1', resolve));
afterAll(() => Promise.all([api.close(), database.close()]));

function crashesOf(program: string, file: string) {
  const ports = { HTTP_URL: api.url, PG_PORT: `${(database.address() as AddressInfo).port}` };
  const options = { env: { PATH: process.env.PATH, ...ports, ...CANARIES }, maxBuffer: 1e8 };
  return new Promise<string[]>((resolve) =>
    execFile(
      program,
      [join(import.meta.dirname, 'fixtures/crashes', file), ARGUMENT],
      options,
      (_error, _out, stderr) => resolve(stderr.split('\f').map((crash) => crash.trim())),
    ),
  );
}

const PROGRAMS = [
  {
    name: 'Node',
    program: process.execPath,
    file: 'crash.mjs',
    keeps: ['ERR_BAD_REQUEST', 'status: 402', 'card_declined', "'X-Tenant'", "code: '23505'", 'users_handle', 'ENOENT'],
  },
  {
    name: 'Python',
    program: onPath('python3'),
    file: 'crash.py',
    keeps: ['HTTP Error 402', 'card_declined', 'in post', 'Order(buyer=', '"--password", sys.argv[1]]'],
  },
  {
    name: 'Java',
    program: onPath('javac') && onPath('java'),
    file: 'Crash.java',
    keeps: ['card_declined', 'Order[buyer=', 'No suitable driver', 'Crash.post(Crash.java:', '/pay?coupon='],
  },
];

for (const { name, program = '', file, keeps } of PROGRAMS) {
  describe.skipIf(missing(name, program))(name, () => {
    test('no canary gets through redaction, a run or its report, and the cause stays', async () => {
      const crashes = await crashesOf(program, file);
      expect(crashes.join()).toMatch(
        new RegExp(`^${[...Object.values(CANARIES), ARGUMENT].map((word) => `(?=[^]*${word})`).join('')}`),
      );
      const redacted = crashes.map((crash) => redact(crash));
      expect([
        ...new Set(redacted.flatMap((text) => text.split('\n')).filter((line) => leaksIn(line).length > 0)),
      ]).toEqual([]);
      expect(keeps.filter((keep) => !redacted.join().includes(keep))).toEqual([]);

      const { out, run, transcripts } = workplace();
      const logs = crashes.flatMap((crash) => events(crash, 3, { severity: 'ERROR' }));
      const result = await run({ logs, replay: [triageAs('needs_info')] });
      const report = await logmend(['report', '--from', out, '--html', join(out, 'report.html')]);
      expect(transcripts()).toContain('[redacted');
      expect(leaksIn(JSON.stringify([result, report, filesIn(out)]))).toEqual([]);
    });
  });
}
