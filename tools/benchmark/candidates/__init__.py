"""Times the cost model's choices against their rivals, and fits its weights.

    races, storage     what a race records, and its JSON form
    trace, hot         what the plugin priced, and which of that is timed
    entrants, timing   build one executable for each plan, and time them
    ranking, report    judge the choices and the prices
    weights, fit       read the table of weights, fit and rewrite it
    command            run all that for tools/bench
"""
