/* Records about the CUDA driver. Their types count up from RECORD_DRIVER_FIRST. */
#pragma once
