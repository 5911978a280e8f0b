const DATE = String.raw`\d{4}[-/]\d\d[-/]\d\d|\d\d[-/](?:\d\d|\w{3})[-/]\d{2,4}|(?:[A-Z][a-z]{2},? ){1,2} ?\d\d?,?(?: \d{4})?|[EWFI]?\d\d-?\d\d`;
const TIME = String.raw`\d\d?:\d\d:\d\d(?:[.,]\d+)?(?: [AP]M)?(?:Z| ?[+-]\d\d:?\d\d| UTC| [A-Z]{3}(?=\]))?`;
const LEVEL = 'ERROR|ERR|FATAL|CRITICAL|CRIT|SEVERE|ALERT|EMERGENCY|PANIC|WARNING|WARN|INFO|DEBUG';

/** Parts that only a logger writes: a time or a level. */
const STAMP = new RegExp(
  String.raw`(?:[EWF], )?\[?(?:(?:${DATE})(?:[T:]|,? ))?${TIME}(?: #\d+| ${LEVEL.replaceAll('|', '| ')})?\]?` +
    String.raw`|(?:ERROR|CRITICAL|WARNING):[\w.]+:|(?:\w+\.)?(?:${LEVEL})(?: in [\w.]+:|(?![\w-]))|\[(?:${LEVEL}|${LEVEL.toLowerCase()}|exception) *\]` +
    String.raw`|(?:[Ee]rror|[Ff]atal|fail|crit|[Ww]arn(?:ing)?)(?=:|\t| +[|[])|PHP [A-Z][a-z]+(?: error)?:`,
  'y',
);
/** Parts that are a logger's once it has shown itself: separators, thread, process, request id, logger name, caller. */
const DETAIL = new RegExp(
  [
    String.raw`[\s|:]+|-{1,3}(?=\s)|\[[^\]]{0,120}\]|\([\w/ -]{0,60}\d\):?`,
    String.raw`\d+(?= +(?:[-[|]|\S+\.go:|${LEVEL}))|[\da-f-]{32,36}(?=\s)|(?:\S{1,80} )?[\w./-]{1,80}\[\d+\]:?`,
    String.raw`[\w./-]{1,200}\.\w{1,4}:\d+[:\]]?(?=\s)|[\w.<>]{1,200}:[\w<>]{1,80}:\d+(?= - )`,
    String.raw`[\w.$]{1,200}(?= +(?:- |\| |: |(?:${LEVEL}) ))|(?:[a-z]\w{0,40}\.){1,12}[\w$]{1,80}(?<!Exception|Error)(?=: )`,
  ].join('|'),
  'y',
);
/** A thread, request or process that a logger names even before its time or level. */
const LEAD = new RegExp(String.raw`(?:\[[^\]]{1,120}\] ){1,3}(?:\d+ +- )?(?=\d\d[\d/:-]{6}|(?:${LEVEL}) )`, 'y');
const MOST_PARTS = 30;

function endOf(part: RegExp, line: string, from: number): number | undefined {
  part.lastIndex = from;
  return part.test(line) ? part.lastIndex : undefined;
}

/** The line without what a logger puts before a message. */
export function withoutPrefix(line: string): string {
  const text = line.trim();
  let start = endOf(LEAD, text, 0) ?? 0;
  let expectsDetail = false;
  for (let parts = 0; parts < MOST_PARTS; parts++) {
    const stamp = endOf(STAMP, text, start);
    const end: number | undefined = stamp ?? (expectsDetail ? endOf(DETAIL, text, start) : undefined);
    if (end === undefined) break;
    // After `Error: `, a dotted name or a bracket is the message's own.
    if (stamp !== undefined) expectsDetail = !text.startsWith(': ', end);
    start = expectsDetail ? end : end + ': '.length;
  }
  return text.slice(start).trimStart();
}
