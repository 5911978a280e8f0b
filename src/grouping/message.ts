const MOST_MESSAGE_LINES = 6;

/** The first line, and those that it leads into. Further lines hold details that vary: rows, queries, hints. */
export function messageIn(lines: string[]): string {
  const kept: string[] = [];
  for (const line of lines) {
    const text = line.trim();
    if (text === '') continue;
    // A diff of two values is data.
    if (kept.length > 0 && text.startsWith('+ ')) break;
    kept.push(text);
    if (
      kept.length === MOST_MESSAGE_LINES ||
      !(':,([{'.includes(text.slice(-1)) || /^\d+ (?:\w+ )?errors?\b/.test(text))
    )
      break;
  }
  return kept.join(' ');
}
