version: "0.1.0"
description: Runs .tflite models on microcontrollers
license: Apache-2.0
dependencies:
  idf: ">=5.0"
