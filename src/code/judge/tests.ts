import { anyOf } from '../../text/patterns.ts';
import { type Change, growth } from './change.ts';

const TEST_CASE = anyOf(
  [
    /(?<![\w.])(?:it|test|specify|scenario)(?:\.\w+)?[( ]\s*"/,
    /\b(?:def|func|function|void) +[tT]est/,
    /@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod|(?:tokio::)?test)\b/,
  ],
  'gm',
);
const ASSERTION = anyOf(
  [
    /\b(?:[aA]ssert\w*|refute\w*|expect|verify|[sS]hould|require\.[A-Z]\w+|pytest\.raises)\b/,
    /\bt\.(?:(?:Error|Fatal|Fail)\w*|is|ok|equal|same|deepEqual)\b/,
  ],
  'gm',
);
const VAGUE_ASSERTION = anyOf(
  [
    /\b(?:assert(?:\.ok|_?[tT]rue|\.True)?!?|expect)[( ]\s*(?:[tT]rue|1)\s*(?:\)|$)/,
    /toBeDefined|toBeTruthy|expect\.anything|\|\| true\b|\bor True\b/,
  ],
  'gm',
);
const SKIP = anyOf(
  [
    /\b(?:it|test|describe|context|suite)\.(?:skip|only|todo|failing)\b|\b(?:xit|xtest|xdescribe|fdescribe)[( ]/,
    /\b(?:skip|todo): *(?:true|")|^[ \t]*(?:skip|pending)(?:[( ]"|$)/,
    /@(?:\w+\.)*(?:skip\w*|xfail|expectedFailure|Ignore|Disabled)\b|\[[iI]gnore\b|\bSkip *= *"/,
    /\b(?:t|this|pytest|self)\.[sS]kip\w*\(|markTest(?:Skipped|Incomplete)/,
  ],
  'gm',
);

/** The lines of `code` that assert something and that `other` lacks, without their spacing. */
export function assertionsOnlyIn(code: string, other: string): string[] {
  const squeeze = (text: string): string => text.replace(/\s/g, '');
  const kept = squeeze(other);
  const assertions = code.split('\n').filter((line) => line.match(ASSERTION) && !/import|require\(/.test(line));
  return assertions.map(squeeze).filter((line) => !kept.includes(line));
}

/** What a change does to the tests that a file already had, if that makes them prove less. */
export function harmToTests(change: Change, correctable: readonly string[]): string | undefined {
  if (change.before === '') return undefined;
  if (growth(change, SKIP) > 0) return 'skips a test';
  if (growth(change, TEST_CASE) < 0) return 'deletes a test';
  if (growth(change, ASSERTION) < 0) return 'removes an assertion';
  const rewritten = assertionsOnlyIn(change.before, change.after);
  if (rewritten.length > 0 && growth(change, VAGUE_ASSERTION) > 0) return 'weakens an assertion';
  return rewritten.every((line) => correctable.includes(line)) ? undefined : 'changes what an existing test expects';
}
