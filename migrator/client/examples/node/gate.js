// A client of retag's gate protocol (docs/internals/gate.md) on an ioredis Cluster, for jobs within one cluster.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { Link } from './link.js';
import { mapping, slotOf, slotSet } from './names.js';

/** The operation did not start. Trying again is safe. */
export class GateError extends Error {}

/** The operation ran, but may have used names that were no longer live. */
export class InDoubtError extends Error {}

export class Gate {
  id = `${hostname()}-${process.pid}-${randomUUID().slice(0, 8)}`;
  #link;
  #maxWaitMs;
  #loop;
  #running = new Set();
  #waiting = new Set();
  #wake = () => {};
  #nudged = false;
  #closed = false;
  #fault = null;
  #lastError = null;
  #beat = 0;
  #answered = { beat: 0, clean: false };
  #terms = { epoch: -1, leaseMs: 0, forward: () => null, switched: new Set() };
  #renewedAt = -Infinity;
  #lapses = 0;
  #hold = { id: '', slots: new Set() };
  #reported = '-';
  #unsettled = false;
  #entryReplicated = false;
  #confirmEntryAtBeat = 0;

  static async join(cluster, job, { maxWaitMs = 30_000 } = {}) {
    const gate = new Gate();
    gate.#maxWaitMs = maxWaitMs;
    gate.#link = new Link(cluster, job, gate.id, () => gate.#nudge());
    gate.#loop = gate.#checkInUntilClosed();
    try {
      await gate.route([], () => {});
    } catch (error) {
      await gate.close();
      throw error;
    }
    return gate;
  }

  /** Calls `action` with the live name (a Buffer) of each old name. They stay live until its promise settles. */
  async route(oldNames, action) {
    const keys = oldNames.map((name) => Buffer.from(name));
    const operation = this.#enter(keys) ?? (await this.#until(() => this.#enter(keys)));
    if (!operation) throw new GateError('The keys are still held, or the gate is out of reach.', { cause: this.#lastError });
    try {
      return await action(...operation.names);
    } finally {
      await this.#leave(operation);
    }
  }

  /** Waits for running operations, then removes this client from the gate. */
  async close() {
    this.#closed = true;
    this.#nudge();
    await this.#loop;
  }

  #enter(keys) {
    if (this.#fault || this.#closed) throw new GateError(this.#fault ?? 'This Gate is closed.');
    const fresh = performance.now() - this.#renewedAt < this.#terms.leaseMs / 2;
    const moving = keys.some((key) => this.#terms.forward(key));
    if (!(fresh || this.#needsNoLease(keys)) || this.#isHeld(keys) || (this.#unsettled && moving)) return null;
    const operation = { keys, names: this.#liveNames(keys), terms: this.#terms, lapses: this.#lapses };
    this.#running.add(operation);
    return operation;
  }

  async #leave(operation) {
    this.#running.delete(operation);
    if (this.#closed || this.#hasDrainToReport()) this.#nudge();
    let safe = this.#liveNames(operation.keys).every((name, i) => name.equals(operation.names[i]));
    const lapsed = operation.lapses !== this.#lapses || performance.now() - this.#renewedAt >= this.#terms.leaseMs;
    if (safe && lapsed && !(operation.terms === this.#terms && this.#needsNoLease(operation.keys))) {
      const endedAfter = this.#beat;
      this.#nudge();
      const answer = await this.#until(() => this.#answered.beat > endedAfter && this.#answered);
      safe = answer?.clean && answer.epoch === operation.terms.epoch;
    }
    if (!safe) throw new InDoubtError('The operation outlasted the lease. Read its keys again before relying on it.');
  }

  /** retag switches nothing under new rules until this client's entry shows that it has them. */
  #needsNoLease(keys) {
    return this.#entryReplicated && keys.length > 0 && !keys.some((key) => this.#terms.forward(key));
  }

  #liveNames(keys) {
    return keys.map((key) => {
      const renamed = this.#terms.forward(key);
      return renamed && this.#terms.switched.has(slotOf(renamed)) ? renamed : key;
    });
  }

  #isHeld(keys) {
    if (!this.#hold.id) return false;
    return keys.map(this.#terms.forward).some((renamed) => renamed && this.#hold.slots.has(slotOf(renamed)));
  }

  #drainedFor() {
    const busy = () => [...this.#running].some(({ keys }) => this.#isHeld(keys));
    return this.#hold.id && !this.#fault && !this.#terms.target && !busy() ? this.#hold.id : '-';
  }

  #hasDrainToReport() {
    return this.#reported !== this.#hold.id && this.#drainedFor() === this.#hold.id;
  }

  /** Retries after each check-in, in order of arrival, until `attempt` gives something; null after the longest wait. */
  #until(attempt) {
    return new Promise((resolve, reject) => {
      const settle = (how, value) => {
        clearTimeout(timer);
        this.#waiting.delete(retry);
        how(value);
      };
      const retry = () => {
        try {
          const result = attempt();
          if (result) settle(resolve, result);
        } catch (error) {
          settle(reject, error);
        }
      };
      const timer = setTimeout(() => settle(resolve, null), this.#maxWaitMs);
      this.#waiting.add(retry);
    });
  }

  #nudge() {
    this.#nudged = true;
    this.#wake();
  }

  async #checkInUntilClosed() {
    do {
      this.#nudged = false;
      this.#lastError = await this.#checkIn().then(() => null, (error) => error);
      for (const retry of this.#waiting) retry();
      if (this.#lastError || !(this.#nudged || this.#hasDrainToReport())) {
        await new Promise((resolve) => {
          const timer = setTimeout(resolve, this.#hold.id ? 20 : 100);
          this.#wake = () => {
            clearTimeout(timer);
            resolve();
          };
        });
      }
    } while (!this.#closed || this.#running.size > 0 || this.#waiting.size > 0);
    await this.#link.leave().catch(() => {}); // retag then drops the entry after one lease.
    this.#link.close();
  }

  async #checkIn() {
    const beat = ++this.#beat;
    const sentAt = performance.now();
    this.#reported = this.#drainedFor();
    const { fields, hold } = await this.#link.checkIn(`${beat}@${Math.max(0, this.#terms.epoch)} ${this.#reported}`);
    const epoch = Number(fields.epoch);
    this.#fault = this.#faultIn(fields, epoch);
    if (this.#fault) {
      this.#lapses++;
      this.#entryReplicated = false;
    } else {
      this.#unsettled = epoch > Math.max(this.#terms.epoch, Number(fields.durable ?? -1));
      if (this.#unsettled && (await this.#link.replicated())) this.#unsettled = false;
      if (!this.#unsettled) this.#adopt(fields, epoch, hold, sentAt);
    }
    this.#answered = { beat, epoch, clean: !this.#fault && !this.#unsettled && !hold };
    if (this.#answered.clean && !this.#entryReplicated && beat >= this.#confirmEntryAtBeat) {
      this.#confirmEntryAtBeat = beat + Math.min(beat, 600);
      this.#entryReplicated = await this.#link.replicated();
    }
  }

  #faultIn(fields, epoch) {
    if (!fields.version) return 'The gate does not exist. Check the job name; `retag run` creates it.';
    if (fields.version !== '1') return `The gate has version ${fields.version}; this client reads version 1.`;
    if (!(epoch >= this.#terms.epoch)) return "The gate's epoch fell. Check `retag status`, then restart.";
    if (fields.target && fields.switched) return `Keys now live on ${fields.target}; this client uses one cluster.`;
    return null;
  }

  #adopt(fields, epoch, hold, sentAt) {
    const changed = epoch !== this.#terms.epoch;
    if (performance.now() - this.#renewedAt >= this.#terms.leaseMs && (changed || hold)) this.#lapses++;
    if (changed) this.#terms = { epoch, forward: mapping(JSON.parse(fields.plan)), switched: slotSet(fields.switched) };
    this.#terms.leaseMs = Number(fields.lease_ms ?? 30_000);
    this.#terms.target = fields.target;
    const [id, slots = ''] = hold.split(' ');
    if (id !== this.#hold.id) this.#hold = { id, slots: slotSet(slots) };
    this.#renewedAt = sentAt;
  }
}
