/* The stubs, and the system call.
 *
 * dlopen and dlsym search on behalf of whoever called them, which they learn from the return
 * address. So a stub asks call_enter what to do, and then jumps: the program stays the caller. */
#include "preload/loader/calls.h"

.macro begin_function name
    .globl \name
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
#if defined(__x86_64__)
    endbr64
#else
    hint 34 /* bti c */
#endif
.endm

.macro end_function name
    .cfi_endproc
    .size \name, . - \name
.endm

/* stub_NAME is this copy's own stub, whoever else defines NAME. The no-ops are for a library that
 * patches it, and moves its first instructions elsewhere. */
.macro stub number, name
    begin_function \name
    .globl stub_\name
    .hidden stub_\name
    .set stub_\name, \name
#if defined(__x86_64__)
    .fill 16, 1, 0x90
    mov $\number, %r11d
    jmp dispatch
#else
    .rept 5
    nop
    .endr
    mov x17, \number
    b dispatch
#endif
    end_function \name
.endm

    .text
#define STUB(number, id, name) stub number, name;
EACH_CALL(STUB)

/* Libraries have variables and functions of their own named wait. A hidden version, unless it is
 * the file's first, answers only the references that were linked against libc. */
#if defined(__x86_64__)
    .symver wait, wait@GLIBC_2.2.5
#else
    .symver wait, wait@GLIBC_2.17
#endif

    .hidden dispatch, system_call

#if defined(__x86_64__)

begin_function dispatch
    sub $56, %rsp
    .cfi_adjust_cfa_offset 56
    mov %rdi, 0(%rsp)
    mov %rsi, 8(%rsp)
    mov %rdx, 16(%rsp)
    mov %rcx, 24(%rsp)
    mov %r8, 32(%rsp)
    mov %r9, 40(%rsp)
    mov %rax, 48(%rsp) /* a variadic call counts its vector registers here */
    mov %r11d, %edi
    mov %rsp, %rsi
    mov 56(%rsp), %rdx
    call call_enter
    mov %rax, %r11
    mov 48(%rsp), %rax
    test %r11, %r11
    cmovz %rdx, %rax
    mov 0(%rsp), %rdi
    mov 8(%rsp), %rsi
    mov 16(%rsp), %rdx
    mov 24(%rsp), %rcx
    mov 32(%rsp), %r8
    mov 40(%rsp), %r9
    lea 56(%rsp), %rsp
    .cfi_adjust_cfa_offset -56
    jz 1f
    jmp *%r11
1:  ret
end_function dispatch

begin_function system_call
    mov %rdi, %rax
    mov %rsi, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    mov %r8, %r10
    mov %r9, %r8
    mov 8(%rsp), %r9
    syscall
    ret
end_function system_call

#define FEATURE_PROPERTY 0xc0000002 /* GNU_PROPERTY_X86_FEATURE_1_AND: IBT and SHSTK */

#else

begin_function dispatch
    stp x29, x30, [sp, -80]!
    .cfi_def_cfa_offset 80
    .cfi_offset x29, -80
    .cfi_offset x30, -72
    mov x29, sp
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    mov x0, x17
    add x1, sp, 16
    mov x2, x30
    bl call_enter
    mov x16, x0
    mov x17, x1
    ldp x0, x1, [sp, 16]
    ldp x2, x3, [sp, 32]
    ldp x4, x5, [sp, 48]
    ldp x6, x7, [sp, 64]
    ldp x29, x30, [sp], 80
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    cbz x16, 1f
    br x16
1:  mov x0, x17
    ret
end_function dispatch

begin_function system_call
    mov x8, x0
    mov x0, x1
    mov x1, x2
    mov x2, x3
    mov x3, x4
    mov x4, x5
    mov x5, x6
    svc 0
    ret
end_function system_call

#define FEATURE_PROPERTY 0xc0000000 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI and PAC */

#endif

/* Without these two notes, loading the tracer would turn a program's control-flow protection off
 * and make its stack executable. */
    .section .note.gnu.property, "a", %note
    .p2align 3
    .long 4, 16, 5 /* NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long FEATURE_PROPERTY, 4, 3, 0

    .section .note.GNU-stack, "", %progbits
