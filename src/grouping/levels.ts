/** All that matters about a log level. `error` is error or worse, and `info` is anything below a warning. */
export type Level = 'error' | 'warning' | 'info';

export const isBelowError = (level: Level | undefined): boolean => level === 'info' || level === 'warning';

/** With the translations of java.util.logging, Tomcat and PostgreSQL. */
const NAMES: Record<Level, string> = {
  error: `error err eror erro fatal fata ftl critical crit crt alert emergency emerg severe panic dpanic exception fail
    schwerwiegend fehler grave erreur errore allvarlig ernstig błąd hata kritisch critique crítico ошибка критично
    严重 嚴重 错误 錯誤 致命 重大 致命的 エラー 심각 오류 에러`,
  warning: `warning warn wrn deprecated warnung advertencia advertência aviso avertissement attention avvertenza varning waarschuwing
    ostrzeżenie uyari предупреждение внимание 警告 경고`,
  info: `info information informational inf notice note log debug debu dbug dbg trace trce trc verbose vrb silly http success
    fine finer finest config infos información informações informazioni informatie informacja bilgi fein feiner
    detallado précis информация инфо отладка 信息 資訊 调试 详细 情報 詳細 普通 정보 미세`,
};

export const ERROR_LEVELS = NAMES.error.split(/\s+/);

const LEVELS = new Map(
  Object.entries(NAMES).flatMap(([level, names]) =>
    names.split(/\s+/).flatMap((name) => {
      const spellings = [name, name.toUpperCase(), name.charAt(0).toUpperCase() + name.slice(1)];
      return spellings.map((spelling) => [spelling, level as Level] as const);
    }),
  ),
);

/** The level that exactly this word names. */
export const levelNamed = (word: string): Level | undefined => LEVELS.get(word);

/** The level that a single letter stands for, as in klog, logcat and gcloud. */
export function levelOfLetter(letter: string): Level {
  if (letter === 'W') return 'warning';
  return 'EFCA'.includes(letter) ? 'error' : 'info';
}

/** The level that a logger's field names, in words or in numbers. Undefined where it names none. */
export function levelOf(value: unknown): Level | undefined {
  if (typeof value === 'number') return levelOfNumber(value);
  if (typeof value !== 'string') return undefined;
  if (LEVELS.has(value)) return LEVELS.get(value);
  // slog writes levels between the named ones as `ERROR+2`.
  const word = withoutColour(value).trim().split(/[+-]/, 1)[0] ?? '';
  if (/^[VTDINWEFCA]$/.test(word)) return levelOfLetter(word);
  return /^\d+$/.test(word) ? levelOfNumber(Number(word)) : LEVELS.get(word.toLowerCase());
}

/** The scales do not overlap: syslog counts down from 7, pino and bunyan up in tens, Monolog in hundreds. */
function levelOfNumber(level: number): Level {
  if (level < 10) return level === 4 ? 'warning' : level >= 0 && level < 4 ? 'error' : 'info';
  const [warning, error] = level < 100 ? [40, 50] : [300, 400];
  return level >= error ? 'error' : level >= warning ? 'warning' : 'info';
}

/** Takes out a terminal's colour codes, which loggers put around levels. */
export function withoutColour(text: string): string {
  return text.includes('\u001b') ? text.replace(/\p{Cc}\[[\d;?]*[A-Za-z]/gu, '') : text;
}

/** `CRITICAL`, `fatal`, pino's 60, and 500 and up in Monolog and Cloud Logging. */
export const WORSE_THAN_ERROR =
  /\b(?:fatal|ftl|crit(?:ical)?|alert|emerg(?:ency)?|d?panic)\b|^(?:[0-2]|60|[5-8][05]0|[FCA])$/i;
