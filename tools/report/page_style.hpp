#pragma once

#include <string_view>

namespace profsim {

// Each action has a height of its own as well as a colour, so the timeline reads without colour too.
inline constexpr std::string_view page_style = R"css(
:root { color-scheme: light dark; --page: #fff; --panel: #f4f5f7; --ink: #1c2128; --faint: #59636e; --rule: #d5d9de;
  --error: #b42318; --warning: #8a5a00; --good: #146c43; --warmup: #e0a106; --record: #3d8bd9; --save: #174a8b; }
@media (prefers-color-scheme: dark) {
  :root { --page: #14171c; --panel: #1e232b; --ink: #e4e8ee; --faint: #9aa5b1; --rule: #39414c;
    --error: #ff8b7e; --warning: #e8b949; --good: #5fcf92; --record: #3d8bd9; --save: #a8cfff; }
}
body { background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; max-width: 62rem;
  margin: 0 auto; padding: 1.25rem 1.25rem 3rem; overflow-wrap: anywhere; }
h1 { font-size: 1.4rem; margin: 0; }
h2 { font-size: 1.05rem; margin: 1.6rem 0 .5rem; }
h3 { font-size: 1rem; margin: 0; }
p { margin: .3rem 0; }
code, pre { font: 13px/1.45 ui-monospace, monospace; }
pre { background: var(--page); border: 1px solid var(--rule); padding: .5rem .75rem; margin: .4rem 0; overflow-x: auto; }
small, .faint, th { color: var(--faint); font-weight: normal; }
#verdict { font-weight: 600; }
.error { --tone: var(--error); } .warning { --tone: var(--warning); } .good { --tone: var(--good); }
#verdict, article h3 { color: var(--tone); }
article { background: var(--panel); border-left: 4px solid var(--tone); padding: .6rem .9rem; margin: .6rem 0; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .25rem .9rem .25rem 0; border-bottom: 1px solid var(--rule); }
th, #traces td:not(:last-child) { overflow-wrap: normal; }
#traces td:nth-child(odd) { white-space: nowrap; }
.scroll { overflow-x: auto; }
.phase { display: grid; grid-template-columns: 4.5rem minmax(0, 1fr); align-items: end; margin-top: .5rem; }
.bar { display: flex; align-items: flex-end; height: 28px; border-bottom: 1px solid var(--faint); }
.bar span { flex-basis: 0; min-width: 1px; }
.bar .RECORD, .bar .RECORD_AND_SAVE { min-width: 2px; }
.axis { grid-column: 2; display: flex; justify-content: space-between; font-size: 12px; color: var(--faint); }
.NONE { height: 5px; background: var(--rule); } .WARMUP { height: 13px; background: var(--warmup); }
.RECORD { height: 21px; background: var(--record); } .RECORD_AND_SAVE { height: 28px; background: var(--save); }
.DEVICE_STOPPED { height: 9px; background: var(--error); }
.legend span { display: inline-block; width: 10px; max-height: 16px; margin: 0 .3rem 0 .9rem; }
.legend span:first-child { margin-left: 0; }
summary { cursor: pointer; margin-top: 1.6rem; font-weight: 600; }
)css";

}  // namespace profsim
