import { anyOf } from '../../text/patterns.ts';
import { type Change, growth } from './change.ts';

const EMPTY_CATCH = anyOf(
  [
    // JavaScript, Java, Kotlin, C# and PHP
    /\bcatch\s*(?:\([^()]*\)\s*)?\{[\s;]*\}/,
    /\.catch\(\s*(?:\([^()]*\)|\w+)\s*=>\s*(?:\{\s*\}|null|undefined|void 0)\s*\)/,
    /\.catch\(\s*(?:function\s*\([^()]*\)\s*\{\s*\}|(?:_\.)?noop)\s*\)/,
    // Python
    /\bexcept\b[^:\n]{0,200}:\s*(?:pass|\.\.\.)[ \t]*$/,
    /\bwith\s+(?:contextlib\.)?suppress\(/,
    // Ruby
    /\brescue\b[^\n;]{0,200}[\n;]\s*(?:nil\s+)?end\b|\brescue nil\b/,
    // Go
    /\berr != nil \{\s*\}|^[ \t]*_ = err[ \t]*$/,
    /\{\s*(?:_ = )?recover\(\)\s*\}|recover\(\)(?:; \w+)? != nil \{\s*\}/,
    // Rust
    /\bErr\(_\w*\)\s*=>\s*(?:\{\s*\}|\(\))|\bif let Err\(_\w*\) = [^{\n]{0,200}\{\s*\}/,
  ],
  'gm',
);

export function addsEmptyCatch(change: Change): boolean {
  return growth(change, EMPTY_CATCH) > 0;
}
