// A running sum across one workgroup.

import package::gpu::dispatch::THREADS;

struct Scanned {
    before: u32, // The sum over all earlier threads.
    total: u32,
}

var<workgroup> partial_sums: array<u32, THREADS>;

// Every thread of the workgroup must call this.
fn scan(value: u32, local: u32) -> Scanned {
    // Two levels of 16 need a quarter of the barriers that doubling the stride does.
    const RUN = 16u;

    partial_sums[local] = value;
    workgroupBarrier();
    var through = 0u;
    for (var other = local - local % RUN; other <= local; other++) {
        through += partial_sums[other];
    }
    workgroupBarrier();
    partial_sums[local] = through;
    workgroupBarrier();
    var scanned = Scanned(through - value, 0);
    for (var run = 0u; run < THREADS / RUN; run++) {
        let sum = partial_sums[run * RUN + RUN - 1];
        scanned.before += select(0u, sum, run < local / RUN);
        scanned.total += sum;
    }
    workgroupBarrier();
    return scanned;
}
