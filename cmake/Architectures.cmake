# subtexel_architectures(result CAPABILITIES KNOWN): what to compile for GPUs of these compute
# capabilities, with an nvcc that knows those architectures. Both are lists such as "86;120". A GPU
# that nvcc does not know gets the PTX of the newest architecture before it, which its driver
# compiles. One that is older than sm_75 gets nothing.
function(subtexel_architectures result capabilities known)
  list(SORT known COMPARE NATURAL)
  set(architectures "")
  foreach(capability IN LISTS capabilities)
    set(best "")
    foreach(architecture IN LISTS known)
      if(architecture EQUAL capability)
        set(best ${architecture})
      elseif(architecture LESS capability)
        set(best ${architecture}-virtual)
      endif()
    endforeach()
    if(capability GREATER_EQUAL 75)
      list(APPEND architectures ${best})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES architectures)
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()
