import { looksRandom } from './masking/random.ts';

/** A parameter of a route's pattern: `/:id`, `/{id}`, `/<int:id>`, `/[slug]` or `/*`. */
const PARAMETER = /\/(?:[:{<[*]|\(\?P<)/;
/** What a whole API is mounted under, which tells none of its routes apart. */
const MOUNT = /^(?:api|rest|v\d{1,2}(?:\.\d|beta\d?|alpha\d?)?)$/i;

/** A route's pattern as it is. Of a path only the first segment is safe from ids and slugs. */
export function routeName(route: string): string {
  if (PARAMETER.test(route)) return route;
  const segments = route.split('/').filter(Boolean);
  const first = segments.findIndex((segment) => !MOUNT.test(segment));
  const kept = first < 0 ? segments : segments.slice(0, first + 1);
  const isValue = (segment: string): boolean => /\d\d|^\d|[@%[]/.test(segment) || looksRandom(segment);
  return `/${kept.map((segment) => (isValue(segment) && !MOUNT.test(segment) ? '*' : segment)).join('/')}`;
}
