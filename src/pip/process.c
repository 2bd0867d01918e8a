#include "pip/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 200, READ_BYTES = 4096 };

/* pip's own exit codes end at 23. */
enum { EXIT_WOULD_BUILD = 86, EXIT_NO_PIP = 87, EXIT_NO_PYTHON = 127 };

/*
 * This is `python -m pip`, with two changes. It imports nothing from the current folder. And it
 * ends when pip starts another Python or a version control tool, as every build does:
 * --only-binary does not apply to a dependency that a wheel names by its URL.
 */
static const char launcher[] =
    "import sys\n"
    "sys.path[:] = [folder for folder in sys.path if folder]\n"
    "import importlib.util, os, runpy\n"
    "def forbid_builds(event, arguments):\n"
    "    if event == 'subprocess.Popen':\n"
    "        program = os.fsdecode(arguments[0])\n"
    "        name = os.path.basename(program)\n"
    "        if (program == sys.executable or name.startswith(('python', 'pypy'))\n"
    "                or name in ('git', 'hg', 'svn', 'bzr')):\n"
    "            os._exit(%d)\n"
    "if not importlib.util.find_spec('pip'):\n"
    "    os._exit(%d)\n"
    "sys.addaudithook(forbid_builds)\n"
    "runpy.run_module('pip', run_name='__main__', alter_sys=True)\n";

const char *fs_python_command(void) {
    const char *named = getenv("FATSCAN_PYTHON");
    return named && *named ? named : "python3";
}

static _Noreturn void become_pip(fs_strings command, const char *scratch, int output) {
    /* Variables win over pip's configuration files, where these could hide or skip something. */
    static const char *const settings[][2] = {
        {"PIP_QUIET", "0"},        {"PIP_VERBOSE", "0"}, {"PIP_NO_DEPS", "0"},
        {"PYTHONUNBUFFERED", "1"}, {"PYTHONUTF8", "1"},  {"PIP_REQUIRE_VIRTUALENV", "0"},
    };
    for (size_t i = 0; i < FS_COUNT(settings); i++)
        setenv(settings[i][0], settings[i][1], true);
    setenv("TMPDIR", scratch, true);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execvp(command.items[0], (char *const *)command.items);
    _exit(EXIT_NO_PYTHON);
}

static void read_lines(const struct fs_pip_process *process, int input) {
    FS_AUTO_BUFFER struct fs_buffer line = {0};
    for (uint8_t bytes[READ_BYTES];;) {
        if (poll(&(struct pollfd){input, POLLIN, 0}, 1, TICK_MILLISECONDS) <= 0) {
            process->on_line(process->context, NULL);
            continue;
        }
        ssize_t count = TEMP_FAILURE_RETRY(read(input, bytes, sizeof bytes));
        if (count <= 0)
            break;
        for (struct fs_span rest = {bytes, (size_t)count}; rest.size;) {
            bool ends = fs_span_has(rest, FS_LITERAL("\n"));
            fs_buffer_append(&line, fs_take_until(&rest, "\n"));
            if (ends) {
                process->on_line(process->context, fs_buffer_text(&line));
                line.size = 0;
            }
        }
    }
    if (line.size)
        process->on_line(process->context, fs_buffer_text(&line));
}

static bool read_status(int status, enum fs_pip_ending *ending, struct fs_error *error) {
    const char *python = fs_python_command();
    if (WIFSIGNALED(status))
        return FS_FAIL(error, FS_CAUSE_UNREADABLE, "pip was ended by a signal: %s",
                       strsignal(WTERMSIG(status)));
    int code = WEXITSTATUS(status);
    *ending = !code                      ? FS_PIP_SUCCEEDED
              : code == EXIT_WOULD_BUILD ? FS_PIP_WOULD_BUILD
                                         : FS_PIP_FAILED;
    if (code == EXIT_NO_PYTHON)
        return FS_FAIL(error, FS_CAUSE_UNREADABLE,
                       "this needs pip, and '%s' cannot be run; install Python with pip, or name "
                       "an interpreter in FATSCAN_PYTHON",
                       python);
    return code != EXIT_NO_PIP ||
           FS_FAIL(error, FS_CAUSE_UNREADABLE,
                   "'%s' has no pip; add it with '%s -m ensurepip', or name another interpreter "
                   "in FATSCAN_PYTHON",
                   python, python);
}

bool fs_pip_run(struct fs_arena *arena, const struct fs_pip_process *process,
                enum fs_pip_ending *ending, struct fs_error *error) {
    fs_strings command = {0};
    *FS_PUSH(arena, command) = fs_python_command();
    *FS_PUSH(arena, command) = "-c";
    *FS_PUSH(arena, command) = fs_format(arena, launcher, EXIT_WOULD_BUILD, EXIT_NO_PIP);
    FS_EACH(argument, process->arguments)
        *FS_PUSH(arena, command) = *argument;
    *FS_PUSH(arena, command) = NULL;

    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return FS_FAIL(error, FS_CAUSE_UNREADABLE, "cannot start pip: %s", strerror(errno));
    /* If the caller ignored this signal, pip's status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0)
        become_pip(command, process->scratch, ends[1]);
    int cause = errno;
    close(ends[1]);
    read_lines(process, ends[0]);
    close(ends[0]);
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return FS_FAIL(error, FS_CAUSE_UNREADABLE, "cannot run pip: %s",
                       strerror(child < 0 ? cause : errno));
    return read_status(status, ending, error);
}
