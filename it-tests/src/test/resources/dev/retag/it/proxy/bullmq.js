// BullMQ at its defaults: two queues with delayed jobs and flows. Prints "round" as it goes, until its input ends.
const assert = require('node:assert');
const { setTimeout: sleep } = require('node:timers/promises');
const { Cluster } = require('ioredis');
const { Queue, QueueEvents, Worker, FlowProducer } = require('bullmq');

const connect = () =>
  new Cluster([{ host: '127.0.0.1', port: Number(process.argv[2]) }], {
    slotsRefreshTimeout: 60_000, // The default second is too short on a busy test machine.
    redisOptions: { maxRetriesPerRequest: null },
  });
const options = () => ({ prefix: '{bull}', connection: connect() });
const fail = (error) => {
  console.error(error);
  process.exit(1);
};

async function open(name) {
  const runs = new Map();
  const queue = new Queue(name, options()).on('error', fail);
  const flows = new FlowProducer(options()).on('error', fail);
  const events = new QueueEvents(name, options()).on('error', fail);
  const work = async (job) => {
    runs.set(job.id, (runs.get(job.id) ?? 0) + 1);
    return job.data.n + Object.values(await job.getChildrenValues()).reduce((sum, value) => sum + value, 0);
  };
  await new Worker(name, work, { ...options(), concurrency: 4 }).on('error', fail).waitUntilReady();
  await events.waitUntilReady();
  return async (n) => {
    const child = { name: 'child', queueName: name, data: { n: 1 }, opts: { delay: 20 } };
    const flow = await flows.add({ name: 'parent', queueName: name, data: { n }, children: [child] });
    const job = await queue.add('plain', { n });
    assert.equal(await job.waitUntilFinished(events), n);
    assert.equal(await flow.job.waitUntilFinished(events), n + 1);
    assert.equal(await queue.getCompletedCount(), 3 * n);
    assert.equal(await queue.getWorkersCount(), 1);
    assert.deepEqual([runs.size, new Set(runs.values())], [3 * n, new Set([1])]);
  };
}

async function main() {
  let stopping = false;
  process.stdin.on('end', () => (stopping = true)).resume();
  const queues = await Promise.all(['mail', 'video'].map(open));
  for (let n = 1; !stopping; n++) {
    await Promise.all(queues.map((round) => round(n)));
    console.log('round');
    await sleep(150);
  }
  process.exit(0);
}

main().catch(fail);
