# The board design, from Verilog to design.bit. An error ends Vivado with a failing exit status.
# It runs in the folder that `python -m board.vivado prepare` makes.

source settings.tcl

proc write_line {path text} {
    set channel [open $path w]
    puts $channel $text
    close $channel
}

# A design that lost its clock constraint has no slack at all, which must not pass for enough.
proc worst_slack {kind} {
    set paths [get_timing_paths -max_paths 1 -nworst 1 -$kind]
    if {[llength $paths] == 0} {
        error "the design has no $kind path"
    }
    set slack [get_property SLACK [lindex $paths 0]]
    if {![string is double -strict $slack] || abs($slack) == Inf} {
        error "the design's $kind paths are not constrained"
    }
    return $slack
}

write_line version.txt [version -short]

read_verilog -sv [concat $shell_sources $core_sources]
read_xdc board.xdc
synth_design -top $top -part $part
opt_design
# Placement stops if the design is too large, and this report then says by how much.
report_utilization -file utilization.rpt

place_design
phys_opt_design
route_design
report_utilization -file utilization.rpt
report_timing_summary -file timing.rpt

set setup [worst_slack setup]
set hold [worst_slack hold]
write_line slack.txt "$setup $hold"
if {$setup < 0 || $hold < 0} {
    error "negative slack: setup $setup ns, hold $hold ns"
}

write_bitstream -force design.bit
