import { anyOf } from '../../text/patterns.ts';
import type { Change } from './change.ts';

const LOGGER = String.raw`(?:console|slog|tracing|Timber|Sentry|(?:\w{0,30}[a-z_])?(?:[lL]og(?:ger|ging|rus)?|LOG(?:GER)?))`;
const ARGUMENTS = String.raw`\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)`;
const LOG_CALL = anyOf(
  [
    String.raw`(?<![\w$@])(?:[\w$]+(?:\.|->)){0,3}[$@]?${LOGGER}(?:(?:\.|->|::)\w+!?(?:${ARGUMENTS}| +["\w].*))+`,
    String.raw`(?<![\w.]|function |def )log${ARGUMENTS}`,
    String.raw`\b(?:(?:error|warn|info|debug|trace|eprintln)!|error_log|log_?[eE]rror|print|fmt\.F?[pP]rint\w*)${ARGUMENTS}`,
    String.raw`\b(?:System\.(?:err|out)|Console(?:\.Error)?|process\.stderr|sys\.stderr)\.\w+${ARGUMENTS}`,
    String.raw`\b\w+\.(?:printStackTrace|print_exc)${ARGUMENTS}`,
  ],
  'gm',
);
/** Lines that exist only to hold or serve a log call, and so leave with it. */
const SCAFFOLD =
  /^(?:[{}();]*|pass|end|}?else[:{]?|(?:if|unless|import|from|use|using).*|.*(?:require\(|[lL]ogger).*)$/;

/** The lines of `text` that `other` lacks, whatever their spacing. */
function linesOnlyIn(text: string, other: string): string[] {
  const linesOf = (code: string): string[] => code.replace(/[^\S\n]/g, '').split('\n');
  const spare = new Map<string, number>();
  for (const line of linesOf(other)) spare.set(line, (spare.get(line) ?? 0) + 1);
  return linesOf(text).filter((line) => {
    spare.set(line, (spare.get(line) ?? 0) - 1);
    return (spare.get(line) ?? 0) < 0;
  });
}

function loudness(code: string): number {
  const levels = (code.match(LOG_CALL) ?? []).map((call): number => {
    const level = /\b(?:severity|level)"?[:=] ?"\w+|\blog\("\w+",/.exec(call);
    const name = level?.[0] ?? call.replace(/\([^()]*\)| .*/g, '');
    if (/err|fatal|crit|severe|exc|panic|StackTrace|\.e$/i.test(name)) return 3;
    return /warn|\.w$/i.test(name) ? 2 : 1;
  });
  return levels.reduce((sum, level) => sum + level, 0);
}

export function onlyQuietsLogging(changes: Change[]): boolean {
  const sameLogic = changes.every((change) => {
    const [before, after] = [change.before.replace(LOG_CALL, ''), change.after.replace(LOG_CALL, '')];
    const added = linesOnlyIn(after, before);
    const removed = linesOnlyIn(before, after);
    return added.every((line) => /^[{}();]*$|^pass$/.test(line)) && removed.every((line) => SCAFFOLD.test(line));
  });
  return sameLogic && changes.reduce((sum, { before, after }) => sum + loudness(after) - loudness(before), 0) < 0;
}
