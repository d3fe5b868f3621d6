#compdef cudatrace

local -a commands output_options
commands=(
    'report:print the report of a trace'
    'why:explain how one library was found'
    'check:pass or fail a trace against requirements'
    'diff:show what differs between two runs'
    'inspect:list the SASS and PTX in files'
    'pid:show what a running process has loaded'
    'doctor:check a Python environment, for this machine or others'
)
output_options=(
    '(--json)--format=[output format]:format:(text json markdown html)'
    '(--format)--json[the same as --format json]'
    '(-v --verbose)'{-v,--verbose}'[show everything]'
    "--redact[leave out user, host, home and the command's arguments]"
    '(- *)'{-h,--help}'[show the help]'
    '(- *)--version[show the version]'
)

if (( CURRENT == 2 )) || [[ ${commands[(I)${(b)words[2]}:*]} == 0 ]]; then
    (( CURRENT == 2 )) && _describe 'cudatrace command' commands
    _arguments -S $output_options \
        '(-o --output)'{-o+,--output=}'[save the trace here]:trace:_files' \
        '(-q --quiet)'{-q,--quiet}'[print no report]' \
        '--no-audit[do without LD_AUDIT]' \
        '(-)1:program:_command_names -e' '*::arguments:_normal'
    return
fi

shift words
(( CURRENT-- ))
case $words[1] in
report) _arguments $output_options '*:trace:_files' ;;
why)
    _arguments $output_options \
        '1:library:(cudart cublas cublasLt cudnn nccl cuda nvrtc nvJitLink cusparse)' \
        '2:trace:_files' ;;
check)
    _arguments $output_options '*--require=[a requirement]:spec:' \
        '--fail-on=[the least severity that fails]:severity:(error warning)' \
        '*--ignore=[a finding to pass over]:id:' '*:trace:_files' ;;
diff) _arguments $output_options '1:trace:_files' '2:trace:_files' ;;
inspect)
    _arguments $output_options '--gpu=[predict for this GPU]:GPU:' \
        '--driver=[predict for this driver]:driver:' \
        '--extract=[write the images here]:folder:_files -/' '*:file:_files' ;;
pid)
    _arguments $output_options '(-o --output)'{-o+,--output=}'[also save a trace]:trace:_files' \
        '1:process:_pids' ;;
doctor)
    _arguments $output_options '*--gpu=[judge for this GPU]:GPU:' \
        '--driver=[judge for this driver]:driver:' '--static[import nothing]' \
        '--fail-on=[exit with 1 on]:severity:(error warning)' '1:python or environment:_files' ;;
esac
