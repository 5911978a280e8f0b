import type { DeployedConfig } from '../config/load.ts';
import type { SourceConfig } from '../config/schema.ts';
import type { Logger } from '../platform/logger.ts';
import type { ErrorReportingApi } from '../sources/google/error-reporting-api.ts';
import { cloudLogging } from '../sources/google/logging.ts';
import type { Source } from '../sources/source.ts';

/** The configured sources, in order. Only their SDKs are loaded, and no request is made yet. */
export async function createSources(config: DeployedConfig, log: Logger): Promise<Source[]> {
  const { endpoints } = config;
  // Sources share these clients, so that together they keep to the quotas.
  const logging = cloudLogging(config.project, endpoints.logging);
  let api: ErrorReportingApi | undefined;

  async function create(settings: SourceConfig): Promise<Source> {
    if (settings.type === 'cloudwatch') {
      return (await import('../sources/aws/cloudwatch.ts')).cloudwatchSource(settings, endpoints, log);
    }
    const project = settings.project ?? config.project;
    if (settings.type === 'log-analytics') {
      const { logAnalyticsSource } = await import('../sources/google/log-analytics.ts');
      return logAnalyticsSource({ ...settings, project }, config, { logging, log });
    }
    api ??= (await import('../sources/google/error-reporting-api.ts')).errorReportingApi(endpoints.errorReporting);
    const { errorReportingSource } = await import('../sources/google/error-reporting.ts');
    const share = 1 / config.sources.filter(({ type }) => type === 'error-reporting').length;
    return errorReportingSource({ ...settings, project }, { api, logging, share, log });
  }

  const sources: Source[] = [];
  for (const settings of config.sources) sources.push(await create(settings));
  // Sources that differ only in their log groups still need a cursor each.
  return sources.map((source, index) => {
    const namesakes = sources.slice(0, index).filter(({ id }) => id === source.id).length;
    return namesakes === 0 ? source : { ...source, id: `${source.id}.${namesakes + 1}` };
  });
}
