// node limiters.js PORT runs one job in each limiter of a Bottleneck group, and prints what is left in their reservoirs.
const Bottleneck = require('bottleneck');
const Redis = require('ioredis');

function fail(error) {
  console.log(error.message);
  process.exit(1);
}

const connection = new Bottleneck.IORedisConnection({ Redis, clientOptions: { host: '127.0.0.1', port: Number(process.argv[2]) } });
connection.on('error', fail);
const group = new Bottleneck.Group({ id: '{api}', connection, maxConcurrent: 2, reservoir: 10 });

async function runOne(user) {
  const limiter = group.key(user);
  limiter.on('error', fail);
  await limiter.schedule(async () => {});
  return limiter.currentReservoir();
}

Promise.all(['ann', 'bo_b', 'cy', 'dee', 'eve'].map(runOne)).then(left => {
  console.log(left.join(' '));
  process.exit(0);
}, fail);
