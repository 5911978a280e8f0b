import { z } from 'zod';

/** All that the resolver tells a worker. The worker reads the rest from the tracker. */
export const workMessageSchema = z.object({ repo: z.string().min(1), issue: z.int().positive() });
export type WorkMessage = z.infer<typeof workMessageSchema>;

export interface Queue {
  publish(work: WorkMessage): Promise<void>;
}
