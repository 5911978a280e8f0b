import { expect, test } from 'vitest';
import { placeOf } from '../../src/code/failing-code.ts';
import { workspaceOf } from '../agent/jobs.ts';

const JS = 'export function fails() {}\nexport function calls() {}\n';
const PY = 'def fails():\n    pass\n';
const FILES = {
  ...Object.fromEntries(
    ['services/cart/src/cart.js', 'services/search/src/cart.js', 'app/src/main.js', 'worker/src/main.js'].map(
      (path) => [path, JS],
    ),
  ),
  'services/cart/src/only.js': JS,
  'packages/money/src/index.ts': JS,
  'packages/dates/src/index.ts': JS,
  'src/server.js': JS,
  'libs/prices/prices/tax.py': PY,
  'api/views.py': 'def calls():\n    pass\n',
};
const FOLDERS = ['services/cart', 'services/search', 'app', 'worker'];

const node = (path: string) =>
  `TypeError: No amount\n    at fails (${path}:1:1)\n    at calls (/app/src/server.js:2:1)`;
const python = (path: string) =>
  `Traceback (most recent call last):\n  File "/app/api/views.py", line 2, in calls\n    pass\n  File "${path}", line 2, in fails\n    pass\nValueError: No amount`;

async function place(text: string, folder?: string) {
  const service = { folder, otherFolders: folder ? FOLDERS : [], appFrames: [] };
  return placeOf(await workspaceOf(FILES), text, undefined, service);
}

test.each([
  ['/app/packages/money/src/index.ts', undefined, 'packages/money/src/index.ts'],
  ['/app/packages/dates/dist/index.js', undefined, 'packages/dates/src/index.ts'],
  ['/app/node_modules/@acme/money/dist/index.js', 'worker', 'packages/money/src/index.ts'],
  ['/app/node_modules/left-pad/src/index.js', undefined, 'src/server.js'],
  ['/app/dist/index.js', undefined, undefined],
  ['/app/src/cart.js', undefined, undefined],
  ['/app/src/cart.js', 'services/search', 'services/search/src/cart.js'],
  ['/srv/services/search/src/cart.js', undefined, 'services/search/src/cart.js'],
  ['/usr/src/app/src/main.js', undefined, undefined],
  ['/app/src/main.js', 'worker', 'worker/src/main.js'],
  ['/app/src/only.js', 'services/search', undefined],
  ['/app/src/absent.js', undefined, undefined],
])('%s, in the service of folder %s, is %s', async (printed, folder, file) => {
  expect((await place(node(printed), folder)).split(' ')[1]).toBe(file);
});

test.each([
  [node('/app/packages/money/src/index.ts'), node('/app/node_modules/@acme/money/dist/index.js')],
  [python('/app/libs/prices/prices/tax.py'), python('/usr/lib/python3.12/site-packages/prices/tax.py')],
])('a package is the same place when it is installed (%#)', async (own, installed) => {
  expect(await place(installed)).toBe(await place(own));
  expect(await place(installed)).not.toBe('');
});
