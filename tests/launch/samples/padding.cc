// Enough functions to make a file count as large, where the walk takes its short cuts.
asm(R"(
    .pushsection .text.padding, "axR"
    .rept 9000
    .cfi_startproc
    ret
    .cfi_endproc
    .endr
    .popsection
)");
