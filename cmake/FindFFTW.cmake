# Finds FFTW 3 in both precisions, as FFTW::Float and FFTW::Double.
find_path(FFTW_INCLUDE_DIR fftw3.h)
find_library(FFTW_Float_LIBRARY fftw3f)
find_library(FFTW_Double_LIBRARY fftw3)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(FFTW
  REQUIRED_VARS FFTW_Float_LIBRARY FFTW_Double_LIBRARY FFTW_INCLUDE_DIR)

foreach(precision Float Double)
  if(FFTW_FOUND AND NOT TARGET FFTW::${precision})
    add_library(FFTW::${precision} UNKNOWN IMPORTED)
    set_target_properties(FFTW::${precision} PROPERTIES
      IMPORTED_LOCATION ${FFTW_${precision}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${FFTW_INCLUDE_DIR})
  endif()
endforeach()
