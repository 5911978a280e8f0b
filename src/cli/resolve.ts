import { openQueue } from '../app/deployment.ts';
import { runJob } from '../app/supervise.ts';
import { resolve as resolveIssues } from '../resolve/resolver.ts';

export function resolve(options: { config?: string }): Promise<void> {
  return runJob('resolve', options.config, async (config, log) => {
    const queue = await openQueue(config);
    return {
      close: () => queue.close(),
      async work(context) {
        const published = await resolveIssues(context, queue);
        log.info(published === undefined ? 'an earlier run is still going' : 'work published', { published });
      },
    };
  });
}
