// An int8 matrix times one vector, as 32-bit sums that wrap: the core of the recurrent layers.
//
// Rows are read a word at a time. So that no load leaves a row, the first word holds the odd part,
// and the widened vector has zeros for the bytes of it that are read again.
#pragma once

#include <stdint.h>

namespace midge::dsp {

constexpr bool CanSumRows(uint32_t depth, uint32_t rows) { return depth > 4 && rows >= 3; }

constexpr uint32_t WidenedBytes(uint32_t depth) { return (depth + 3) / 4 * 8 + 4; }

// For each four values these write the even pair of halfwords, then the odd pair. The first
// subtracts the zero point, and ends with a word that cancels the vector's surplus (see below).
void WidenInt8(const int8_t* vector, uint32_t depth, int32_t zero_point, int32_t* widened);
void WidenInt16(const int16_t* vector, uint32_t depth, int32_t* widened);

void SumRows(const int32_t* widened, const int8_t* weights, uint32_t depth, uint32_t rows,
             int32_t* sums);

// Winograd's inner product, for a widened int8 vector: (w0 + x1)(w1 + x0) takes one multiplication
// for two weights, and adds two surpluses: the vector's x0 * x1, and the row's w0 * w1. The caller
// takes off the row's.
void SumRowsPaired(const int32_t* widened, const int8_t* weights, uint32_t depth, uint32_t rows,
                   int32_t* sums);
int32_t RowSurplus(const int8_t* row, uint32_t depth);

}  // namespace midge::dsp
