import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fit, shorten, widthOf } from '../../src/cli/output/terminal.ts';

test.each([
  ['Ошибка оплаты', 5, 'Ошиб…'],
  ['エラー：支払い', 6, 'エラ…'],
  ['𠮷野家', 3, '𠮷…'],
  ['cafe\u0301 noir', 5, 'cafe\u0301…'],
  ['fits', 4, 'fits'],
])('%s in %i columns is %s', (text, width, short) => {
  expect(shorten(text, width)).toBe(short);
});

test('a cell is exactly as wide as asked, in any script', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', 'ы', '支', '：', '𠮷', '🔥', 'e\u0301', '▁') });
  const property = fc.property(text, fc.integer({ min: 1, max: 20 }), (cell, width) => {
    expect(widthOf(fit(cell, width))).toBe(width);
  });
  fc.assert(property, { seed: 1 });
});
