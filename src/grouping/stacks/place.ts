/** File names that many folders of one program share, so that only the folder tells them apart. */
const ROLE =
  /^(?:index|mod|__init__|main|api|base|client|common|config|controller|core|create|delete|form|get|handler|helper|job|list|model|page|repo|repository|resolver|route|router|schema|serializer|service|store|task|update|util|view|worker)s?$/i;
const DEPLOY_FOLDER = /\d|^(?:\.*|app|application|src|dist|build|out|lib|code|current|html|task|workspace|wwwroot)$/i;
const DEPLOY_PARENT = /^(?:|[a-z]:|opt|srv|tmp|mnt|data|www|deploys?|releases|builds)$/i;

/** The file's folder, unless that looks like the place where the program was deployed. */
export function folderOf(path: string): string | undefined {
  const parts = path.split(/[\\/]/);
  const folder = parts.at(-2);
  if (folder === undefined || DEPLOY_FOLDER.test(folder) || DEPLOY_PARENT.test(parts.at(-3) ?? '.')) return undefined;
  return /^\/(?:home\/[^/]+|Users\/[^/]+|usr\/src|usr\/local|var)\/[^/]+\/[^/]+$/.test(path) ? undefined : folder;
}

/** `cart-Bq7xKp2m.js` becomes `cart.js`. */
export function withoutBuildHash(file: string): string {
  return file.replace(/[.-](?=[a-z_-]{0,20}[\dA-Z])(?:\w{8,20}|[\w-]{8})(?=\.[a-z]{2,4}(?:\?|$))/, '');
}

/** A template is named after an action that many folders have: `show.html`, `index.blade`. */
const TEMPLATE = /\.(?:blade\.php|erb|haml|slim|jbuilder|twig|ejs|pug)$/;
/** A bundler's piece with no name: `chunks/4821.js`, `chunks/4-BqT7x_Lm.js`, `chunks/ssr/_0f3a9c._.js`, `chunk-5FJ2KQ7A.js`. */
const CHUNK =
  /[\\/]chunks[\\/](?:ssr[\\/])?[\d_[][^\\/]*$|(?:^|[\\/])(?:chunk-[\w-]{6,20}|\d+(?:\.[\w.]{1,40})?)\.[cm]?js$/;
/** A route's parameter or group, where files are routes: `[slug]`, `(shop)`. */
const ROUTE_PARAMETER = /^[[(]/;

/** A name for a source file without its deploy directory, extension or build hash. */
export function moduleOf(path = ''): string {
  if (CHUNK.test(path)) return 'chunk';
  const folders = path.split(/[\\/]/);
  const file = folders.pop() ?? '';
  const name = withoutBuildHash(file)
    .replace(/(?:\.blade)?\.\w+(?:\?.*)?$/s, '')
    .replace(/\d{3,}/g, '');
  const folder = ROLE.test(name) || TEMPLATE.test(file) || ROUTE_PARAMETER.test(name) ? folderOf(path) : undefined;
  if (!folder) return name;
  const named = folders.findLastIndex((part) => !ROUTE_PARAMETER.test(part));
  return [...folders.slice(Math.max(named, 0)), name].join('/');
}
