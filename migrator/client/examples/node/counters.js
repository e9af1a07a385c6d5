// Usage: node counters.js redis://HOST:PORT JOB
// Counts under {tenant:42}:order:node-N:count through the gate until standard input ends, and checks every reply.
import { Cluster } from 'ioredis';
import { Gate } from './gate.js';

const [url, job] = process.argv.slice(2);
if (!job) {
  console.error('Usage: node counters.js redis://HOST:PORT JOB');
  process.exit(2);
}

let stopping = false;
process.stdin.on('end', () => (stopping = true)).resume();

async function count(redis, gate, order) {
  const key = `{tenant:42}:order:node-${order}:count`;
  let expected = Number(await gate.route([key], (name) => redis.get(name)));
  while (!stopping) {
    const seen = await gate.route([key], (name) => redis.incr(name));
    if (seen !== ++expected) throw new Error(`${key} read ${seen} after ${expected} increments`);
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
  return expected;
}

try {
  const redis = new Cluster([url]);
  const gate = await Gate.join(redis, job);
  const counts = await Promise.all([0, 1, 2, 3].map((order) => count(redis, gate, order)));
  await gate.close();
  redis.disconnect();
  console.log(counts.join(' '));
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
