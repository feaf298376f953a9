"""Differential testing of the plugin on random loop programs.

    families/, builder, values, noise   write a kernel as a `tree`
    kinds, variations/, attributes      mix hazards into it
    configs, layouts                    choose its run-time inputs and arrays
    intervals, footprint, retyping      prove it defined
    placement                           size and protect its memory
    emit, unit, runtime/                turn it into C
    timed                               size it for tools/bench instead
    pipelines                           write whole programs with stages
    settings, harness, reports          build it twice and compare
    reduce, results                     shrink and keep what fails
    loops, whole, parallel, cli         run a campaign
"""
