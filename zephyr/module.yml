name: midge
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
