import { expireOldFiles } from '../app/deployment.ts';
import { createModel, lazyMcpTools } from '../app/models.ts';
import { sharedSource } from '../app/shared-source.ts';
import { createSources } from '../app/sources.ts';
import { runJob } from '../app/supervise.ts';
import { GITHUB_PACE } from '../triage/context.ts';
import { triage as triageBugs } from '../triage/triage.ts';

export function triage(options: { config?: string }): Promise<void> {
  return runJob('triage', options.config, async (config, log) => {
    const sources = (await createSources(config, log)).map((source) => sharedSource(source, config.routes));
    const model = await createModel(config.triage.model, config);
    const { extraTools, close } = lazyMcpTools(config.mcp, log);
    return {
      close,
      async work(context) {
        const result = await triageBugs({
          ...context,
          sources,
          model,
          extraTools,
          pace: GITHUB_PACE,
        });
        if (result) expireOldFiles(config);
        log.info(result ? 'bugs triaged' : 'an earlier run is still going', { ...result });
      },
    };
  });
}
