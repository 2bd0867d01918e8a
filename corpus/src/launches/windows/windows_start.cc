// Starts a program as Microsoft's C runtime does: the linker sorts the initializers between these
// two.
using Initializer = void (*)();
__attribute__((section(".CRT$XCA"))) extern const Initializer first[] = {nullptr};
__attribute__((section(".CRT$XCZ"))) extern const Initializer last[] = {nullptr};

extern "C" void _initterm(const Initializer *, const Initializer *);
extern "C" [[noreturn]] void exit(int);
int main();

extern "C" void mainCRTStartup() {
    _initterm(first, last);
    exit(main());
}
