"""Draws host programs that mix tests of the GPU with memory, threads, callbacks and exceptions.

A program is a few independent scenes. Each scene puts a value, usually the capability, into a cell
of memory, may change it in a roundabout way, and then tests it to choose between two kernels. Each
step can be passed through carriers, which are ways to get code run, such as a thread.

In the tables, @ becomes a number that makes names unique, and words in capitals between dollar
signs are filled in. Every function gets the cell's address as `cell`.
"""

import random
import struct
from dataclasses import dataclass


@dataclass(frozen=True)
class Piece:
    """C++ text: a statement or expression, and what must stand before it."""

    code: str
    top: str = ""  # at the top level
    early: str = ""  # statements that come before all the steps of the scene


# Expressions for the capability as a number, such as 86.
CAPABILITIES = {
    "attributes": Piece("attribute(MAJOR) * 10 + attribute(MINOR)"),
    "properties": Piece(
        "p@.major * 10 + p@.minor", "static cudaDeviceProp p@;", "cudaGetDeviceProperties(&p@, 0);"
    ),
    "returned-properties": Piece("properties().major * 10"),
    "cached": Piece(
        "cc@()", "APART static int cc@() { static int cc = attribute(MAJOR) * 10; return cc; }"
    ),
    "sentinel": Piece(
        "cc@()",
        "static int known@ = -1; APART static int cc@() { "
        "if (known@ < 0) known@ = attribute(MAJOR) * 10; return known@; }",
    ),
    "initialiser": Piece("cc@", "static int cc@ = attribute(MAJOR) * 10 + attribute(MINOR);"),
    "never-filled": Piece(
        "cc@",
        "int cc@ = 80; void fill@() { cc@ = attribute(MAJOR) * 10; }",
        "if (input(1)) fill@();",
    ),
    "through-library": Piece("same(attribute(MAJOR)) * 10"),
    "clusters": Piece("attribute(CLUSTERS) ? 90 : 80"),
    "shared-memory": Piece("properties().sharedMemPerBlockOptin > 128 << 10 ? 90 : 75"),
    "threads": Piece("attribute(THREADS) == 2048 ? 80 : 86"),
    "multiprocessors": Piece("attribute(MULTIPROCESSORS) + attribute(MAJOR) * 5"),
    "constant": Piece("80"),
}

# Places for the cell. The code is the cell itself, and `early` points `cell` at it.
CELLS = {
    "local": Piece("*cell", early="int local = 0; cell = &local;"),
    "large-local": Piece("*cell", early="int large[1500]; cell = &large[1400];"),
    "global": Piece("g@", "int g@;", "cell = &g@;"),
    "static": Piece("g@", "static int g@;", "cell = &g@;"),
    "volatile": Piece("*(volatile int *)&g@", "static int g@;", "cell = &g@;"),
    "member": Piece(
        "s@.value", "static struct { char name[40]; int value; } s@;", "cell = &s@.value;"
    ),
    "element": Piece("a@[attribute(CLUSTERS) > 1]", "static int a@[4];", "cell = a@;"),
    "heap": Piece("*cell", early="cell = (int *)calloc(1, sizeof *cell);"),
    "heap-by-global": Piece("*h@", "static int *h@;", "cell = h@ = new int();"),
    "managed": Piece("*cell", early="cudaMallocManaged(&cell, sizeof *cell, 1);"),
    "pinned": Piece("*h@", "static int *h@;", "cudaMallocHost(&h@, sizeof *cell); cell = h@;"),
    "thread-local": Piece("t@", "static thread_local int t@;", "cell = &t@;"),
}

# Statements that change the cell, most of them to $VALUE$.
CHANGES = {
    "assign": Piece("$CELL$ = $VALUE$;"),
    "alias": Piece("*cell = $VALUE$;"),
    "add": Piece("$CELL$ += 10;"),
    "on-input": Piece("if (input(0)) $CELL$ = $VALUE$;"),
    "loop": Piece("for (int i = 0; i < 10 + input(0) * 30; i++) ++*cell;"),
    "either-pointer": Piece("*(input(0) ? cell : &other@) = $VALUE$;", "int other@;"),
    "unknown-index": Piece("cell[same(0)] = $VALUE$;"),
    "one-byte": Piece("*(char *)cell = $VALUE$;"),
    "stored-pointer": Piece(
        "set@();", "int *place@; APART void set@() { *place@ = $VALUE$; }", "place@ = cell;"
    ),
    "pointer-in-struct": Piece(
        "{ Holder@ h = {1, cell}; set@(&h); }",
        "struct Holder@ { long n; int *p; }; APART void set@(Holder@ *h) { *h->p = $VALUE$; }",
    ),
    "library": Piece("store(cell, $VALUE$);"),
    "library-later": Piece("store_in_kept(@, $VALUE$);", early="keep_place(@, cell);"),
    "memcpy": Piece("{ int v = $VALUE$; memcpy(cell, &v, same(sizeof v)); }"),
    "sscanf": Piece('sscanf("$VALUE$", "%d", cell);'),
    "atomic": Piece("__atomic_exchange_n(cell, $VALUE$, __ATOMIC_SEQ_CST);"),
    "compare-exchange": Piece("__sync_val_compare_and_swap(cell, 80, $VALUE$);"),
    "query": Piece("cudaDeviceGetAttribute(cell, MULTIPROCESSORS, 0);"),
    "from-device": Piece(
        "{ int *d; cudaMalloc(&d, 4); LAUNCH($KERNEL$, d); cudaMemcpy(cell, d, 4, 2); }"
    ),
}

# Only for cells that a GPU can write.
DEVICE_CHANGES = {
    "kernel": Piece("LAUNCH($KERNEL$, cell); cudaDeviceSynchronize();"),
    "device-memset": Piece("cudaMemset(cell, 0, 4);"),
}

# Conditions on the cell.
TESTS = {
    "at-least": "$CELL$ >= $VALUE$",
    "above": "$CELL$ > $VALUE$",
    "equal": "$CELL$ == $VALUE$",
    "range": "$CELL$ >= 80 && $CELL$ < 100",
    "major": "$CELL$ / 10 == $VALUE$ / 10",
    "remainder": "$CELL$ % 10",
    "bit": "0x1180 >> ($CELL$ / 10 & 31) & 1",
    "float": "$CELL$ / 10.0 < $VALUE$ / 10.0 - 0.05",
    "unsigned": "(unsigned char)($CELL$ - 80) < 11",
    "or-input": "$CELL$ >= $VALUE$ || input(1)",
    "and-input": "input(1) && $CELL$ < $VALUE$",
    "and-gpu": "attribute(MAJOR) >= 8 && $CELL$ != $VALUE$",
}

# Ways to choose between two statements.
CHOICES = {
    "if": "if ($TEST$) { $YES$ } else { $NO$ }",
    "one-sided": "if ($TEST$) { $YES$ }",
    "switch": (
        "switch ($CELL$ / 10) { case 7: case 12: { $YES$ } break; case 8: same(1); break; "
        "case 9: { $NO$ } case 10: same(2); break; case 11: same(3); }"
    ),
    "count": "for (int n = 0; n < 2 * !!($TEST$); n++) { $YES$ }",
    "second-round": (
        "for (int n = 0, seen = 0; n < 2 + input(0); n++) { if (seen) { $YES$ } seen = $TEST$; }"
    ),
    "throw": "try { if ($TEST$) throw 1; $NO$ } catch (int) { $YES$ }",
    "library-throws": "try { throw_if($TEST$); $NO$ } catch (...) { $YES$ }",
}

# Ways to run the function f@, which is `void f@(int *cell) { $BODY$ }`, once.
CARRIERS = {
    "call": Piece("f@(cell);"),
    "pointer": Piece("pointer@(cell);", "void (*pointer@)(int *) = f@;"),
    "set-pointer": Piece("pointer@(cell);", "void (*pointer@)(int *);", "pointer@ = f@;"),
    "thread-local-pointer": Piece("pointer@(cell);", "thread_local void (*pointer@)(int *) = f@;"),
    "table": Piece(
        "table@[same(2)](cell);",
        "static void no@(int *) {} static void (*const table@[])(int *) = {no@, no@, f@};",
    ),
    "table-of-structs": Piece(
        "for (auto &row : rows@) if (row.key == same(7)) row.run(cell);",
        "static struct { int key; char name[600]; void (*run)(int *); } "
        "rows@[] = {{1, {}, nullptr}, {7, {}, f@}};",
    ),
    "virtual": Piece(
        "run@(new Task@, cell);",
        "struct Task@ : Task { void run(int *cell) override { f@(cell); } }; "
        "APART void run@(Task *task, int *cell) { task->run(cell); }",
    ),
    "virtual-outside": Piece(
        "{ Task@ task; call_task(&task, cell); }",
        "namespace { struct Task@ : Task { void run(int *cell) override { f@(cell); } }; }",
    ),
    "member-pointer": Piece(
        "(Object@().*member@)(cell);",
        "struct Object@ { void run(int *cell) { f@(cell); } }; auto member@ = &Object@::run;",
    ),
    "lambda": Piece(
        "apply@([&] { f@(cell); });", "template <class F> APART void apply@(F f) { f(); }"
    ),
    "recursion": Piece(
        "down@(cell, 2 + input(0));",
        "APART void down@(int *cell, int n) { if (n) down@(cell, n - 1), same(n); else f@(cell); }",
    ),
    "many-arguments": Piece(
        "pass@(1, 2, 3, 4, 5, 6, 7, 8, f@, cell);",
        ""
        "APART void pass@(int, int, int, int, int, int, int, int, void (*f)(int *), int *cell) { "
        "f(cell); }",
    ),
    "callback": Piece("call(f@, cell);"),
    "callback-later": Piece("call_kept(@, cell);", early="keep_function(@, f@);"),
    "qsort": Piece(
        "{ int *two[] = {cell, cell}; qsort(two, 2, sizeof *two, order@); }",
        "static int order@(const void *a, const void *) { f@(*(int **)a); return 0; }",
    ),
    "host-function": Piece(
        "cudaLaunchHostFunc(nullptr, [](void *cell) { f@((int *)cell); }, cell); "
        "cudaDeviceSynchronize();"
    ),
    "once": Piece(
        "cell@ = cell; pthread_once(&once@, [] { f@(cell@); });", "static int once@, *cell@;"
    ),
    "signal": Piece(
        "cell@ = cell; signal(10, [](int) { f@(cell@); }); raise(10);",
        "static int *volatile cell@;",
    ),
    "thread": Piece(
        "{ unsigned long id; pthread_create(&id, nullptr, start@, cell); "
        "pthread_join(id, nullptr); }",
        "static void *start@(void *cell) { f@((int *)cell); return nullptr; }",
    ),
    "waiting-thread": Piece(
        "sem_post(go@); sem_wait(done@);",
        "static long go@[4], done@[4]; static unsigned long id@; "
        "static void *start@(void *cell) { for (;;) { sem_wait(go@); f@((int *)cell); "
        "sem_post(done@); } }",
        "sem_init(go@, 0, 0); sem_init(done@, 0, 0); pthread_create(&id@, nullptr, start@, cell);",
    ),
    "destructor": Piece(
        "{ Guard@ guard{cell}; same(0); }", "struct Guard@ { int *cell; ~Guard@() { f@(cell); } };"
    ),
    "unwinding": Piece(
        "try { step@(cell); } catch (int) {}",
        "struct Undo@ { int *cell; bool armed; ~Undo@() { if (armed) f@(cell); } }; "
        "APART void step@(int *cell) { Undo@ undo{cell, true}; throw_if(1); "
        "undo.armed = false; }",
    ),
    "catch": Piece(
        "try { fail@(cell); } catch (int *thrown) { f@(thrown); }",
        "APART void fail@(int *cell) { throw cell; }",
    ),
    "long-jump": Piece(
        "twice@(cell);",
        "static long jump@[64]; APART void leave@() { longjmp(jump@, 1); } "
        "APART void twice@(int *cell) { volatile int tried = 0; _setjmp(jump@); "
        "if (tried) return f@(cell); tried = 1; leave@(); }",
    ),
    "cold": Piece(
        "if (__builtin_expect(same(1), 0)) cold@(cell);",
        "__attribute__((cold, noinline)) static void cold@(int *cell) { f@(cell); }",
    ),
    "computed-goto": Piece(
        "jump@(cell);",
        "APART void jump@(int *cell) { static void *const to[] = {&&skip, &&work}; "
        "goto *to[same(1)]; work: f@(cell); skip:; }",
    ),
    "resolver": Piece(
        "chosen@(cell);",
        'extern "C" { __attribute__((visibility("hidden"))) void *resolve@() '
        "{ return (void *)f@; } } "
        'void chosen@(int *) __attribute__((ifunc("resolve@")));',
    ),
}

# Ways to start the function scene@. The code, if any, stands in main.
STARTS = {
    "main": Piece("scene@();"),
    "on-input": Piece("if (input(0)) scene@();"),
    "behind-a-test": Piece("if (attribute(MAJOR) != 8) scene@();"),
    "at-exit": Piece("atexit(scene@);"),
    "constructor": Piece("", "static int started@ = (scene@(), 0);"),
    "static-destructor": Piece("", "static struct Last@ { ~Last@() { scene@(); } } last@;"),
    "finaliser": Piece("", "__attribute__((destructor)) static void finish@() { scene@(); }"),
    "never": Piece("", "__attribute__((used)) static void orphan@() { scene@(); }"),
}

LEVELS = ["-O0", "-O1", "-O2", "-O2", "-O3", "-Os"]
FLAGS = [
    "-s",
    "-fno-plt",
    "-fno-inline",
    "-fno-omit-frame-pointer",
    "-fstack-protector-all",
    "-ffunction-sections -fdata-sections -Wl,--gc-sections",
    "-fvisibility=hidden",
    "-Wl,-z,now",
    "-rdynamic",
    "-fuse-ld=gold",
]
RARE_FLAGS = ["-flto", "-fno-asynchronous-unwind-tables"]
X86_FLAGS = ["-fcf-protection", "-mbmi2 -mavx2", "-mcmodel=large"]
VALUES = ["75", "80", "86", "90", "120"]


@dataclass(frozen=True)
class Program:
    source: str
    flags: list[str]
    is_library: bool  # whose export `run` does what main would
    recipes: dict[str, str]  # for each kernel, the names of the pieces of its scene


def fill(text: str, **values: str) -> str:
    for name, value in values.items():
        text = text.replace(f"${name}$", value)
    return text


class Scene:
    def __init__(self, draw: random.Random, number: int) -> None:
        self.draw = draw
        self.number = self.last_number = number * 100
        self.top: list[str] = []
        self.early: list[str] = []
        self.kernels: list[str] = []
        self.recipe: list[str] = []
        self.cell = ""

    def pick(self, names: list[str]) -> str:
        self.recipe.append(self.draw.choice(names))
        return self.recipe[-1]

    def new_number(self) -> str:
        self.last_number += 1
        return str(self.last_number)

    def new_kernel(self) -> str:
        self.kernels.append(f"kernel{self.new_number()}")
        return self.kernels[-1]

    def place(self, piece: Piece, number: str) -> str:
        """Adds what the piece needs to the scene, and gives its code."""
        values = {"CELL": self.cell, "VALUE": self.draw.choice(VALUES)}
        if "$KERNEL$" in piece.code:
            values["KERNEL"] = self.new_kernel()
        code, top, early = (
            fill(text.replace("@", number), **values)
            for text in (piece.code, piece.top, piece.early)
        )
        self.top.append(top)
        self.early.append(early)
        return code

    def use(self, pieces: dict[str, Piece]) -> str:
        return self.place(pieces[self.pick(list(pieces))], self.new_number())

    def carried(self, statement: str, chance: float) -> str:
        for _ in range(2):
            if self.draw.random() > chance:
                break
            number = self.new_number()
            manner = self.draw.choice(["", "static", "APART static"])
            self.top.append(f"{manner} void f{number}(int *cell) {{ {statement} }}")
            statement = self.place(CARRIERS[self.pick(list(CARRIERS))], number)
        return statement

    def launch(self) -> str:
        return self.carried(f"LAUNCH({self.new_kernel()}, nullptr);", 0.3)

    def choice(self) -> str:
        shape = CHOICES[self.pick(["if"] * 4 + list(CHOICES))]
        test = TESTS[self.pick(list(TESTS))]
        self.recipe.append("then")
        no = self.launch() if "$NO$" in shape else ""
        shape = fill(shape, TEST=test, YES=self.launch(), NO=no)
        return fill(shape, CELL=self.cell, VALUE=self.draw.choice(VALUES))

    def write(self) -> str:
        """Adds the scene's functions to `top`, and gives its statement for main."""
        self.cell = self.use(CELLS)
        changes = CHANGES | DEVICE_CHANGES if self.recipe[0] in ("managed", "pinned") else CHANGES
        steps = [self.carried(f"{self.cell} = {self.use(CAPABILITIES)};", 0.15)]
        if self.draw.random() < 0.6:
            steps.append(self.carried(self.use(changes), 0.35))
        steps.append(self.carried(self.choice(), 0.25))
        body = "\n    ".join(line for line in self.early + steps if line)
        self.top.append(
            f"APART static void scene{self.number}() {{\n    int *cell;\n    {body}\n}}"
        )
        return self.place(STARTS[self.pick(["main"] * 8 + list(STARTS))], str(self.number))


def fatbin_literal(kernels: list[str]) -> str:
    """A fatbin of one plain PTX image, as docs/maintainers/fatbin-format.md lays it out."""
    body = "(.param .u64 p) { .reg .u64 %r; ld.param.u64 %r, [p]; st.u32 [%r], 1; ret; }\n"
    text = ".version 7.0\n.target sm_75\n.address_size 64\n"
    text += "".join(f".visible .entry {kernel}{body}" for kernel in kernels)
    ptx = text.encode() + bytes(8 - len(text) % 8)
    entry = struct.pack("<HHIQ8xHHI8xQ16x", 1, 0x101, 64, len(ptx), 0, 7, 75, 0x11) + ptx
    fatbin = struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry
    return '"' + "".join(f"\\{byte:o}" for byte in fatbin + bytes(7)) + '"'


def draw_flags(draw: random.Random, is_library: bool, is_x86: bool) -> list[str]:
    flags = [draw.choice(LEVELS)]
    flags += [flag for flag in FLAGS if draw.random() < 0.2]
    flags += [flag for flag in RARE_FLAGS if draw.random() < 0.05]
    flags += [flag for flag in X86_FLAGS if draw.random() < 0.08 and is_x86]
    if is_library:
        flags.append("-shared -fPIC")
    elif draw.random() < 0.25:
        flags.append("-fno-pie -no-pie")
    return " ".join(flags).split()


def draw_program(seed: int, is_x86: bool, only_scene: int | None = None) -> Program:
    draw = random.Random(seed)
    is_library = draw.random() < 0.15
    numbers = [n for n in range(1, draw.randint(1, 4) + 1) if only_scene in (None, n)]
    scenes = [Scene(random.Random(f"{seed}/{number}"), number) for number in numbers]
    calls = [scene.write() for scene in scenes]
    recipes = {kernel: " ".join(scene.recipe) for scene in scenes for kernel in scene.kernels}
    entry = '__attribute__((visibility("default"))) int run()' if is_library else "int main()"
    lines = [
        '#include "prelude.h"',
        *(f"KERNEL({kernel})" for kernel in recipes),
        *(line for scene in scenes for line in scene.top if line),
        f"{entry} {{ {' '.join(calls)} return 0; }}",
        f"UNIT({fatbin_literal(list(recipes))}, {' '.join(f'REGISTER({k})' for k in recipes)})",
    ]
    source = "\n".join(lines) + "\n"
    flags = draw_flags(draw, is_library, is_x86)
    # GNU ld cannot link a resolver in the large code model, nor clang one under LTO.
    if "ifunc" in source:
        flags = [flag for flag in flags if flag not in ("-mcmodel=large", "-flto")]
    return Program(source, flags, is_library, recipes)
