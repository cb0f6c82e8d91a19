# Bundles the web page, which daemon/web embeds. The bundle is the same for every processor.
set(QUID_WEB_BUNDLE "" CACHE PATH "The folder web/bundle of another build. With it, this build needs no Node.js.")

set(bundle ${CMAKE_CURRENT_BINARY_DIR}/bundle)
if(QUID_WEB_BUNDLE)
  set(bundle ${QUID_WEB_BUNDLE})
endif()
set(bundled ${bundle}/index.html ${bundle}/icon.svg ${bundle}/app.js ${bundle}/app.css)
add_custom_target(quid_web_bundle DEPENDS ${bundled})
set_target_properties(quid_web_bundle PROPERTIES FILES "${bundled}")
if(QUID_WEB_BUNDLE)
  return()
endif()

find_program(QUID_NPM npm REQUIRED NO_CMAKE_FIND_ROOT_PATH)
set(install_packages ${QUID_NPM} ci --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error)
set(package_lists ${CMAKE_CURRENT_SOURCE_DIR}/package.json ${CMAKE_CURRENT_SOURCE_DIR}/package-lock.json)

# Only Preact and esbuild, in the build folder.
set(bundler_stamp ${CMAKE_CURRENT_BINARY_DIR}/node_modules/.package-lock.json)
add_custom_command(OUTPUT ${bundler_stamp}
  COMMAND ${CMAKE_COMMAND} -E copy ${package_lists} .
  COMMAND ${install_packages} --omit=dev
  DEPENDS ${package_lists}
  COMMENT "Installing what bundles the web page"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
set(src ${CMAKE_CURRENT_SOURCE_DIR}/src)
add_custom_command(OUTPUT ${bundled}
  # An alias is looked up from the working folder, and not from the source.
  COMMAND node_modules/.bin/esbuild app=${src}/main.tsx ${src}/index.html ${src}/icon.svg --outdir=${bundle}
    --bundle --minify --format=esm --target=es2022,safari16 --alias:preact=preact
    --loader:.html=copy --loader:.svg=copy --log-level=warning
  DEPENDS ${sources} tsconfig.json ${bundler_stamp}
  COMMENT "Bundling the web page"
  VERBATIM)

# The linters and the browser's driver, beside the sources, where editors look for them too.
set(tools_stamp ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
add_custom_command(OUTPUT ${tools_stamp}
  COMMAND ${install_packages} --include=dev
  DEPENDS ${package_lists}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Installing what checks the web page"
  VERBATIM)
add_custom_target(quid_web_tools DEPENDS ${tools_stamp})
