// Which code of the repository an error comes from, where that is beyond doubt.
import type { EventContext } from '../grouping/context.ts';
import { identityOf } from '../grouping/fingerprint.ts';
import { familyOf, isTest, isVendored, isWithin, nameOf } from './kinds.ts';
import { bareLines, type Clue, cluesOf } from './locator/clues.ts';
import { segmentsOf, sharedEnding } from './paths.ts';
import type { Workspace } from './workspace.ts';

/** The package's name in `node_modules/@acme/money/a.js`, `site-packages/money/a.py` or `gems/money-1.2/lib/a.rb`. */
const INSTALLED_PACKAGE =
  /^.*(?:node_modules|(?:site|dist)-packages|gems)[\\/](?:@[^\\/]+[\\/])?([^\\/]+?)(?:-\d[^\\/]*)?[\\/]/;
/** Where no folder marks the package, as with Go modules, this many last segments of the paths must agree. */
const SAME_PACKAGE = 3;
/** `/app` or `/usr/src/app` is where a container holds its code, whatever a repository's folder of that name holds. */
const DEPLOY_FOLDER = 'app';
const DEPLOY_DEPTH = 3;

interface Service {
  /** Its folder in a monorepo, and those of the others. */
  folder?: string;
  otherFolders: readonly string[];
  appFrames: readonly string[];
}

/** A dependency's frame is the repository's only if the repository holds that package. */
function couldBe({ place, path: printed = '', inApp, names }: Clue, path: string): boolean {
  if (isTest(path) || isVendored(path) || familyOf(path) !== familyOf(printed)) return false;
  if (inApp) return true;
  const segments = segmentsOf(path);
  const name = INSTALLED_PACKAGE.exec(printed)?.[1]?.toLowerCase();
  return (
    names.length > 0 && (name ? segments.slice(0, -1).includes(name) : sharedEnding(place, segments) >= SAME_PACKAGE)
  );
}

/** Services print their own files alike, as `/app/src/cart.js`. Where two files fit, neither is taken. */
function onlyFit({ place }: Clue, paths: readonly string[], { folder, otherFolders }: Service): string | undefined {
  const printed = place.slice(place.slice(0, -1).lastIndexOf(DEPLOY_FOLDER, DEPLOY_DEPTH) + 1);
  const folders = new Set(printed.slice(0, -1));
  // A build keeps some folders and renames others: `packages/money/dist/a.js` from `packages/money/src/a.ts`.
  const fit = (path: string): number => {
    const segments = segmentsOf(path);
    return (
      sharedEnding(printed, segments) + [...folders].filter((name) => segments.slice(0, -1).includes(name)).length / 10
    );
  };
  const isOwn = (path: string): boolean => folder !== undefined && isWithin(path, folder);
  const isAnothers = (path: string): boolean =>
    !isOwn(path) && otherFolders.some((other) => isWithin(path, other) && !folders.has(nameOf(other).toLowerCase()));
  const possible = paths.filter((path) => !isAnothers(path));
  const best = Math.max(...possible.map(fit));
  const fitting = possible.filter((path) => fit(path) === best);
  const chosen = fitting.some(isOwn) ? fitting.filter(isOwn) : fitting;
  return chosen.length === 1 ? chosen[0] : undefined;
}

async function fileOf(workspace: Workspace, clue: Clue, service: Service): Promise<string | undefined> {
  const namesakes = workspace
    .paths()
    .filter((path) => segmentsOf(nameOf(path))[0] === clue.place.at(-1) && couldBe(clue, path));
  const defining: string[] = [];
  for await (const { path, text } of workspace.readAll(namesakes))
    if (text.includes(clue.names[0] ?? '')) defining.push(path);
  return onlyFit(clue, defining, service);
}

/**
 * The error, its function and that function's file in the repository, as one text that is the same in every service.
 * A package of the repository counts as the application, even where a service has it installed as a dependency.
 * Empty where the file cannot be told.
 */
export async function placeOf(
  workspace: Workspace,
  text: string,
  context: EventContext | undefined,
  service: Service,
): Promise<string> {
  const clues = cluesOf(bareLines(text)).filter(({ path }) => path);
  const inner = clues.slice(0, clues.findIndex(({ inApp }) => inApp) + 1 || undefined);
  const ours = clues.filter(({ inApp }) => inApp);
  for (const clue of inner) if (!clue.inApp && (await fileOf(workspace, clue, service))) ours.push(clue);
  const appFrames = service.appFrames.length > 0 ? service.appFrames : ours.map(({ path = '' }) => path);
  const { trace, path, signature } = identityOf('', text, { appFrames, context });
  const blamed = trace === 'app' && clues.find((clue) => clue.path === path);
  const file = blamed && (await fileOf(workspace, blamed, service));
  return file ? `${signature} ${file}` : '';
}
