__global__ void general(int *out) {
    *out = 1;
}

void run_general(int *out) {
    general<<<1, 1>>>(out);
}
