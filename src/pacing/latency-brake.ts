import { MILLISECOND_NS, type WireId } from '../protocol/basics.js';
import type { LatencyVerdict, Port } from '../protocol/port.js';
import { AckLatencyDetector, type DetectorSettings, isThrottled, type LatencyReport } from './ack-latency-detector.js';

/** Spaces new orders by the detector's backoff. It applies to new orders only, so it never delays a cancel. */
export class LatencyBrake {
  readonly detector: AckLatencyDetector;
  private isAlarmed = false;
  private lastOrderAtNs = Number.NEGATIVE_INFINITY;

  constructor(
    settings: Partial<DetectorSettings>,
    private readonly port: Pick<Port, 'alert'>,
  ) {
    this.detector = new AckLatencyDetector(settings);
  }

  get verdict(): LatencyVerdict {
    return { throttled: this.isAlarmed, backoffNs: this.detector.backoffNs };
  }

  holdsBack(nowNs: number): boolean {
    return nowNs < this.lastOrderAtNs + this.detector.backoffNs;
  }

  sent(id: WireId, nowNs: number): void {
    this.lastOrderAtNs = nowNs;
    this.detector.submit(id, nowNs);
  }

  acknowledged(id: WireId, nowNs: number): void {
    const submittedAtNs = this.detector.submittedAtNs(id);
    if (submittedAtNs !== undefined) this.observe(this.detector.ack(id, submittedAtNs, nowNs));
  }

  sweep(nowNs: number): void {
    for (const report of this.detector.sweep(nowNs)) this.observe(report);
  }

  private observe(report: LatencyReport): void {
    const wasAlarmed = this.isAlarmed;
    this.isAlarmed = isThrottled(report.state);
    if (this.isAlarmed && !wasAlarmed) {
      const waitedMs = (report.rttNs / MILLISECOND_NS).toFixed(1);
      this.port.alert({ cause: 'latency', message: `an acknowledgement took ${waitedMs} ms; slowing new orders` });
    }
  }
}
