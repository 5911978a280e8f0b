import { LRUCache } from 'lru-cache';
import { withNeutralValues } from './server-masks.ts';
import type { Frame, Language } from './stacks/language.ts';

/** The function that a frame stands for, whatever the build, the boot and the deploy directory. */
export interface Site {
  name: string;
  /** Its last two parts, such as class and method. */
  short: string;
  /** Whether it is known only by its file, or by the function that set it up. */
  isNameless: boolean;
}

/** A counter or a hash that a build or a boot put into a name: `Script1718`, `__TwigTemplate_3f9a2c1d`. */
const GENERATED = /(?<![a-zA-Z\d])(?=[a-f]{0,20}\d)[\da-f]{8,64}(?![a-zA-Z\d])|\d{4,}/g;
const MOST_KEY_CHARS = 1000;
const MOST_NAME_CHARS = 200;

const sites = new LRUCache<string, Site>({ max: 4096 });

/** `store.service.find` keeps all three, since many files end in `.service`. */
const LAST_PARTS =
  /(?:[^.]+\.(?=(?:service|controller|repository|resolver|module|model|routes?|handler)\.))?(?:[^.]*\.)?[^.]*$/;

function shortOf(name: string): string {
  const own = name.slice(name.lastIndexOf('\\') + 1).slice(-MOST_NAME_CHARS);
  return own.includes('/') ? own : (LAST_PARTS.exec(own)?.[0] ?? own);
}

export function siteOf(frame: Frame, language: Language): Site {
  const key = [frame.path ?? '', frame.function ?? '', frame.isMinified ? 'minified' : ''].join('\0');
  const known = sites.get(key);
  if (known) return known;
  // The key's parts are copies: slices of the frame would keep its whole event in memory.
  const [path, printed] = key.split('\0').map((part) => withNeutralValues(part) || undefined);
  const neutral = { ...frame, path, function: printed };
  const name = language.nameOf(neutral).replace(GENERATED, '');
  const site = { name, short: shortOf(name), isNameless: language.isNameless?.(neutral) ?? false };
  if (key.length <= MOST_KEY_CHARS) sites.set(key, site);
  return site;
}
