import { writeFileSync } from 'node:fs';
import { reportOnDeployment, reportOnFolder } from '../app/reports.ts';
import { pageOf } from '../report/page.ts';
import { fileError } from '../text/files.ts';
import { reportSummary } from './output/report-summary.ts';
import { print } from './output/terminal.ts';

interface ReportOptions {
  from?: string;
  html?: string;
  json?: boolean;
  config?: string;
}

function writePage(path: string, page: string): void {
  try {
    writeFileSync(path, page);
  } catch (error) {
    throw fileError('write', path, error);
  }
}

export async function report({ from, html, json, config }: ReportOptions): Promise<void> {
  const result = from === undefined ? await reportOnDeployment(config) : await reportOnFolder(from);
  if (html !== undefined) writePage(html, pageOf(result));
  await print(json ? `${JSON.stringify(result)}\n` : reportSummary(result, process.stdout.columns || Infinity));
}
